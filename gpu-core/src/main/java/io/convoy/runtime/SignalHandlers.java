package io.convoy.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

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

  private final Libc libc;
  private final List<Memory> saved = new ArrayList<>();

  interface Libc extends Library {
    int sigaction(int signal, @Nullable Pointer action, @Nullable Pointer previous);

    int setenv(String name, String value, int overwrite);

    int unsetenv(String name);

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
    checked(libc.setenv("POCL_SIGFPE_HANDLER", "0", 1));
    handlers.restore(); // Links every call on the path, so that the next restore is quick.
    try {
      // LLVM installs its handlers once per process. Provoking that here, where it is undone in
      // microseconds, spares the JVM from running on them for the length of a compilation.
      NativeLibrary.getInstance("libpocl.so.2").getFunction("LLVMEnablePrettyStackTrace").invokeVoid(new Object[0]);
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

  private static void checked(int result) {
    if (result != 0) {
      throw new DeviceException("Cannot protect the JVM's signal handlers: errno " + Native.getLastError());
    }
  }
}
