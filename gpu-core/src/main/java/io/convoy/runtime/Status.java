package io.convoy.runtime;

import java.util.function.Function;
import org.jocl.CL;

/** Checks return codes. JOCL's own switch for that is global, and not Convoy's to set. */
final class Status {
  private Status() {}

  static void check(int code, String action) {
    if (code != CL.CL_SUCCESS) {
      throw new DeviceException(
          "Cannot " + action + ": OpenCL reports " + CL.stringFor_errorCode(code));
    }
  }

  /** Runs a call that returns an object and reports its code through an array. */
  static <T> T create(String action, Function<int[], T> call) {
    int[] code = new int[1];
    T created = call.apply(code);
    check(code[0], action);
    return created;
  }
}
