package io.convoy.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.pmod;
import static org.apache.spark.sql.functions.regexp_extract;
import static org.apache.spark.sql.functions.xxhash64;

import io.convoy.spark.Model;
import io.convoy.spark.ModelTransformer;
import io.convoy.spark.Preprocess;
import java.io.IOException;
import java.util.Locale;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Trains a classifier on a network's embeddings of photos whose names start with their label, such
 * as {@code daisy-17.jpg}, and prints its accuracy on a quarter that it has not seen. Arguments:
 * model, tensor name, folder.
 */
public final class TrainClassifier {
  private TrainClassifier() {}

  public static double heldOutAccuracy(Dataset<Row> photos, Model features) {
    Dataset<Row> labelled =
        photos
            .withColumn("name", regexp_extract(col("path"), "[^/]*$", 0))
            .withColumn("kind", regexp_extract(col("name"), "^\\p{L}+", 0));
    // By name, so that the split is the same on any cluster.
    Column heldOut = pmod(xxhash64(col("name")), lit(4)).equalTo(0);
    PipelineStage[] stages = {
      new StringIndexer().setInputCol("kind").setOutputCol("label"),
      new ModelTransformer()
          .setInputCol("content")
          .setOutputCol("features")
          .setModel(features.withAveragePool().withL2Normalize())
          .setVector(true),
      new LogisticRegression().setRegParam(0.01).setMaxIter(20)
    };
    PipelineModel classifier = new Pipeline().setStages(stages).fit(labelled.filter(not(heldOut)));
    return new MulticlassClassificationEvaluator()
        .setMetricName("accuracy")
        .evaluate(classifier.transform(labelled.filter(heldOut)));
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = Examples.start()) {
      Model features =
          Model.load(arguments[0]).withPreprocess(Preprocess.IMAGENET).withOutput(arguments[1]);
      System.out.printf(
          Locale.ROOT,
          "Held-out accuracy: %.1f%%%n",
          100 * heldOutAccuracy(Examples.photos(spark, arguments[2]), features));
    }
  }
}
