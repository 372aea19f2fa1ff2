package io.convoy.testing;

import io.convoy.kernels.Target;
import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The device under test. Without one, tests fail. */
public final class Devices {
  private static final Map<Target, Context> CONTEXTS = new ConcurrentHashMap<>();

  private Devices() {}

  public static Device device() {
    return Device.choose(System.getProperty("convoy.test.device", "auto"));
  }

  /** A context that tests share, so that they share compiled programs. */
  public static Context context(Target target) {
    return CONTEXTS.computeIfAbsent(
        target,
        key -> {
          System.out.println("Testing " + target + " kernels on " + device());
          return new Context(device(), target, Context.defaultCacheFolder());
        });
  }

  public static Context context() {
    boolean portable = "portable".equals(System.getProperty("convoy.test.kernels"));
    return context(portable ? Target.PORTABLE_GPU : device().targets().get(0));
  }

  /** The device's own kernels and those of other GPUs. */
  public static List<Target> targets() {
    List<Target> all = device().targets();
    return all.stream().filter(target -> target == all.get(0) || !target.isCpu()).toList();
  }
}
