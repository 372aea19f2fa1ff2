<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.convoy</groupId>
    <artifactId>convoy-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>convoy-examples</artifactId>
  <description>Short, complete Spark jobs</description>

  <dependencies>
    <dependency>
      <groupId>io.convoy</groupId>
      <artifactId>convoy-spark</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-mllib_${scala.binary.version}</artifactId>
    </dependency>
    <dependency>
      <groupId>io.convoy</groupId>
      <artifactId>convoy-gpu-core</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>

  <build>
    <directory>${project.basedir}/${spark.target}</directory>
  </build>
</project>
