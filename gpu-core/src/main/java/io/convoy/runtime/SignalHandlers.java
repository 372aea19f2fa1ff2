package io.convoy.runtime;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The JVM's signal handlers on Linux, saved so that they can be put back.
 *
 * <p>PoCL installs a SIGFPE handler under which {@code 7 / 0} is 7 in every thread, and the LLVM
 * inside it takes SIGSEGV, which the JVM needs for null checks and safepoints.
 */
final class SignalHandlers {
  private static final Logger LOG = LoggerFactory.getLogger(SignalHandlers.class);

  // SEGV, FPE and BUS come first, because running Java code raises them.
  private static final int[] SIGNALS = {11, 8, 7, 4, 1, 2, 3, 5, 6, 10, 12, 13, 15, 24, 25, 31};
  private static final int SIGACTION_BYTES = 256;
  private static final int PR_SET_SECCOMP = 22;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final long SECCOMP_MODE_FILTER = 2;

  private final Libc libc;
  private final List<Memory> saved = new ArrayList<>();

  interface Libc extends Library {
    int sigaction(int signal, @Nullable Pointer action, @Nullable Pointer previous);

    int prctl(int option, Object... arguments);

    static Libc load() {
      return Native.load("c", Libc.class);
    }
  }

  private SignalHandlers(Libc libc) {
    this.libc = libc;
    for (int signal : SIGNALS) {
      Memory action = new Memory(SIGACTION_BYTES);
      checked(libc.sigaction(signal, null, action));
      saved.add(action);
    }
  }

  /** Saves the handlers, and keeps PoCL from holding them while other threads run Java code. */
  static SignalHandlers protect(Libc libc) {
    SignalHandlers handlers = new SignalHandlers(libc);
    Environment.set("POCL_SIGFPE_HANDLER", "0");
    try {
      Function install =
          OpenCl.loadPrivately("libpocl.so.2").getFunction("LLVMEnablePrettyStackTrace");
      // LLVM installs its handlers once per process. It is made to do so now, on a thread that is
      // about to end and whose attempts have no effect, so the JVM's are never out of place.
      CompletableFuture.runAsync(
              () -> {
                handlers.ignoreSigactionOnThisThread();
                install.invokeVoid(new Object[0]);
              },
              work -> new Thread(work, "convoy-signals").start())
          .join();
      handlers.restore();
    } catch (UnsatisfiedLinkError e) {
      LOG.debug("No PoCL with a shared LLVM is installed", e);
    }
    return handlers;
  }

  void restore() {
    for (int i = 0; i < SIGNALS.length; i++) {
      checked(libc.sigaction(SIGNALS[i], saved.get(i), null));
    }
  }

  /** With a seccomp filter. Where there can be none, {@link #restore} follows in a moment. */
  private void ignoreSigactionOnThisThread() {
    long sigaction = Platform.isARM() ? 134 : 13;
    long[] instructions = {
      0x20, // Load the system call's number.
      sigaction << 32 | 1 << 24 | 0x15, // Unless it is rt_sigaction, skip one instruction.
      0x0005_0000L << 32 | 0x06, // Report success without making the call.
      0x7FFF_0000L << 32 | 0x06 // Make the call.
    };
    try (Memory filter = new Memory(16 + 8L * instructions.length)) {
      filter.setLong(0, instructions.length);
      filter.setPointer(8, filter.share(16));
      filter.write(16, instructions, 0, instructions.length);
      if (libc.prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0
          || libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter, 0L, 0L) != 0) {
        LOG.debug("Cannot filter system calls: errno {}", Native.getLastError());
      }
    }
  }

  private static void checked(int result) {
    if (result != 0) {
      throw new DeviceException(
          "Cannot protect the JVM's signal handlers: errno " + Native.getLastError());
    }
  }
}
