package io.convoy.spark.sql;

import io.convoy.spark.plan.ConvoyCall;
import io.convoy.spark.plan.Seqs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Recently analysed calls. Spark analyses a call again whenever its column or its view is used, and
 * Spark Connect does for every operation; a large model takes a second to read and broadcast.
 */
final class CallCache {
  private static final int MOST_CALLS = 8;

  /** An entry keeps its broadcast alive, so it does not stay long. */
  private static final long IDLE_SECONDS = 60;

  private static final Map<Key, Entry> CALLS = new LinkedHashMap<>();
  private static final ThreadLocal<List<BooleanSupplier>> BUILDING = new ThreadLocal<>();

  /** The input column is there by its type alone. */
  private record Key(SparkSession session, SqlFunction function, List<Expression> arguments) {}

  /** {@code unchanged} holds a check for each file that the call read. */
  private record Entry(Expression call, List<BooleanSupplier> unchanged, long usedAt) {}

  private CallCache() {}

  static Expression call(SqlFunction function, List<Expression> arguments) {
    if (arguments.isEmpty() || !arguments.stream().skip(1).allMatch(Expression::foldable)) {
      return function.call(arguments);
    }
    List<Expression> general = new ArrayList<>(arguments);
    general.set(0, withoutColumn(arguments.get(0)));
    Key key = new Key(SparkSession.active(), function, general);
    Entry entry = find(key);
    if (entry == null || !entry.unchanged.stream().allMatch(BooleanSupplier::getAsBoolean)) {
      entry = build(key);
    }
    keep(key, new Entry(entry.call, entry.unchanged, System.nanoTime()));
    return withColumn(entry.call, column(arguments.get(0)));
  }

  /** Makes the call now being analysed depend on a file. Call it before reading the file. */
  static void dependOn(Supplier<String> version) {
    List<BooleanSupplier> checks = BUILDING.get();
    if (checks != null) {
      String read = version.get();
      checks.add(() -> read.equals(version.get()));
    }
  }

  private static Entry build(Key key) {
    List<BooleanSupplier> checks = new ArrayList<>();
    BUILDING.set(checks);
    try {
      return new Entry(key.function.call(key.arguments), checks, 0);
    } finally {
      BUILDING.remove();
    }
  }

  /** Inner calls stay, since the outer one may join them. */
  private static Expression withoutColumn(Expression input) {
    if (input instanceof ConvoyCall call) {
      return call.withNewChildren(Seqs.of(List.of(withoutColumn(call.child()))));
    }
    return input.foldable() ? input : new BoundReference(0, input.dataType(), input.nullable());
  }

  private static Expression column(Expression input) {
    return input instanceof ConvoyCall call ? column(call.child()) : input;
  }

  private static Expression withColumn(Expression expression, Expression column) {
    return expression instanceof BoundReference
        ? column
        : expression.mapChildren(child -> withColumn(child, column));
  }

  private static synchronized @Nullable Entry find(Key key) {
    return CALLS.get(key);
  }

  private static synchronized void keep(Key key, Entry entry) {
    CALLS.remove(key);
    CALLS.put(key, entry);
    if (CALLS.size() > MOST_CALLS) {
      CALLS.remove(CALLS.keySet().iterator().next());
    }
    CompletableFuture.delayedExecutor(IDLE_SECONDS, TimeUnit.SECONDS, Runnable::run)
        .execute(CallCache::dropIdle);
  }

  private static synchronized void dropIdle() {
    long oldest = System.nanoTime() - TimeUnit.SECONDS.toNanos(IDLE_SECONDS);
    CALLS.values().removeIf(entry -> entry.usedAt - oldest <= 0);
  }
}
