package io.convoy.spark.executor;

import io.convoy.graph.Graph;
import io.convoy.runtime.Sha256;
import io.convoy.tensor.TensorArchive;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * A graph by its content hash. This is all that plans and tasks carry; the weights travel in one
 * broadcast. That holds plain bytes, which Kryo serialises without any class being registered.
 */
public final class GraphHandle implements Serializable {
  private static final long serialVersionUID = 1L;

  // Weak, so that Spark's cleaner frees a broadcast once no plan refers to it.
  private static final Map<SparkContext, Map<String, WeakReference<Broadcast<byte[][]>>>>
      BROADCASTS = new WeakHashMap<>();

  private static final int MAX_DESCRIPTION = 80;

  private final String hash;
  private final String description;
  private final Broadcast<byte[][]> broadcast;

  private GraphHandle(String hash, String description, Broadcast<byte[][]> broadcast) {
    this.hash = hash;
    this.description = description;
    this.broadcast = broadcast;
  }

  public static GraphHandle of(SparkContext spark, Graph graph) {
    byte[][] bytes = TensorArchive.write(graph);
    String hash = Sha256.hex(bytes);
    String text = graph.toString();
    return new GraphHandle(
        hash,
        text.length() > MAX_DESCRIPTION ? text.substring(0, MAX_DESCRIPTION) + "..." : text,
        broadcastOnce(spark, hash, bytes));
  }

  public String hash() {
    return hash;
  }

  /** Fetches and decodes the broadcast. */
  public Graph graph() {
    try {
      return (Graph) TensorArchive.read(broadcast.value());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(
          "Cannot read a broadcast model: driver and executors must run the same Convoy jar", e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof GraphHandle handle && handle.hash.equals(hash);
  }

  @Override
  public int hashCode() {
    return hash.hashCode();
  }

  @Override
  public String toString() {
    return description + "@" + hash.substring(0, 8);
  }

  private static synchronized Broadcast<byte[][]> broadcastOnce(
      SparkContext spark, String hash, byte[][] bytes) {
    Map<String, WeakReference<Broadcast<byte[][]>>> known =
        BROADCASTS.computeIfAbsent(spark, key -> new HashMap<>());
    known.values().removeIf(reference -> reference.get() == null);
    Broadcast<byte[][]> broadcast = known.containsKey(hash) ? known.get(hash).get() : null;
    if (broadcast == null) {
      broadcast = spark.broadcast(bytes, ClassTag.apply(byte[][].class));
      known.put(hash, new WeakReference<>(broadcast));
    }
    return broadcast;
  }
}
