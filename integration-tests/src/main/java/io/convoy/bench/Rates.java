package io.convoy.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;

/** Rows a second, Convoy's and a peer's. */
record Rates(double ours, double theirs) {
  /** The turn with the median ratio, because a shared CPU changes speed from minute to minute. */
  static Rates inTurns(int count, Callable<Rates> turn) throws Exception {
    List<Rates> turns = new ArrayList<>();
    while (turns.size() < count) {
      turns.add(turn.call());
    }
    turns.sort(Comparator.comparingDouble(Rates::ratio));
    return turns.get(count / 2);
  }

  double ratio() {
    return ours / theirs;
  }
}
