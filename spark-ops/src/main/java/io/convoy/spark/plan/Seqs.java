package io.convoy.spark.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import scala.collection.JavaConverters;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/**
 * Between Java's collections and those in Catalyst's signatures. Spark's {@code Seq} is a different
 * class in Scala 2.12 and 2.13: these methods take the wider of the two and give the narrower.
 */
@SuppressWarnings("deprecation") // JavaConverters is what both versions of Scala have.
public final class Seqs {
  private Seqs() {}

  public static <T> Seq<T> of(List<? extends T> items) {
    return JavaConverters.asScalaBuffer(new ArrayList<T>(items)).toList();
  }

  public static <T> List<T> toList(scala.collection.Seq<T> items) {
    return List.copyOf(JavaConverters.seqAsJavaList(items));
  }

  public static <K, V> Map<K, V> toMap(scala.collection.Map<K, V> entries) {
    return JavaConverters.mapAsJavaMap(entries);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> mapOf(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = asMap(map.updated(entry.getKey(), entry.getValue()));
    }
    return map;
  }

  @SuppressWarnings("unchecked") // Scala 2.13 declares a supertype of what it returns.
  private static <K, V> scala.collection.immutable.Map<K, V> asMap(Object map) {
    return (scala.collection.immutable.Map<K, V>) map;
  }
}
