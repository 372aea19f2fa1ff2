package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Between Java's lists and the sequences in Catalyst's signatures. */
public final class Seqs {
  private Seqs() {}

  public static <T> Seq<T> of(List<? extends T> items) {
    return CollectionConverters.<T>asScala(new ArrayList<T>(items)).toList();
  }

  public static <T> List<T> toList(Seq<T> items) {
    return List.copyOf(CollectionConverters.asJava(items));
  }
}
