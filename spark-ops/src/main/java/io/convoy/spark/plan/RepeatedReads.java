package io.convoy.spark.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * A full sort reads its input twice, the first time to choose its ranges, and a product of two
 * large tables reads each once for every partition of the other. With a shuffle in between, they
 * read the results again and do not run the model again.
 */
final class RepeatedReads {
  private RepeatedReads() {}

  static LogicalPlan apply(LogicalPlan plan) {
    return shuffle(plan, /* limited= */ false);
  }

  private static LogicalPlan shuffle(LogicalPlan original, boolean limited) {
    boolean limits = original instanceof LocalLimit || (limited && original instanceof Project);
    LogicalPlan node = original.mapChildren(child -> shuffle(child, limits));
    boolean rereads =
        (node instanceof Sort sort && sort.global() && !limited)
            || (node instanceof Join join && isProduct(join));
    return rereads ? node.mapChildren(child -> wouldRerun(child) ? shuffled(child) : child) : node;
  }

  private static boolean isProduct(Join join) {
    long broadcastBytes = SQLConf.get().autoBroadcastJoinThreshold();
    return join.joinType() instanceof InnerLike
        && !join.isStreaming()
        && join.hint().equals(JoinHint.NONE())
        && ExtractEquiJoinKeys.unapply(join).isEmpty()
        && Seqs.toList(join.children()).stream()
            .allMatch(side -> side.stats().sizeInBytes().doubleValue() > (double) broadcastBytes);
  }

  private static LogicalPlan shuffled(LogicalPlan plan) {
    return new RebalancePartitions(Seqs.of(List.of()), plan, Option.empty(), Option.empty());
  }

  private static boolean wouldRerun(LogicalPlan node) {
    boolean shuffles =
        (node instanceof RepartitionOperation repartition && repartition.shuffle())
            || node instanceof RebalancePartitions
            || node instanceof Aggregate
            || node instanceof Window
            || node instanceof GlobalLimit;
    return node instanceof ConvoyBatch
        || (!shuffles && Seqs.toList(node.children()).stream().anyMatch(RepeatedReads::wouldRerun));
  }
}
