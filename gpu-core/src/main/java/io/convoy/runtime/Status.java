package io.convoy.runtime;

import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jocl.CL;

/** Checks return codes. JOCL's own switch for that is global, and not Convoy's to set. */
final class Status {
  /** Tests set this to give an action, by its text, a code other than the driver's. */
  static volatile ToIntFunction<String> faults = action -> CL.CL_SUCCESS;

  private Status() {}

  static void check(int code, String action) {
    report(code, action);
    report(faults.applyAsInt(action), action);
  }

  /** Runs a call that returns an object and reports its code through an array. */
  static <T> T create(String action, Function<int[], T> call) {
    report(faults.applyAsInt(action), action);
    int[] code = new int[1];
    T created = call.apply(code);
    report(code[0], action);
    return created;
  }

  private static void report(int code, String action) {
    if (code != CL.CL_SUCCESS) {
      DeviceException.Kind kind =
          switch (code) {
            case CL.CL_MEM_OBJECT_ALLOCATION_FAILURE, CL.CL_OUT_OF_HOST_MEMORY ->
                DeviceException.Kind.OUT_OF_MEMORY;
            case CL.CL_OUT_OF_RESOURCES -> DeviceException.Kind.OUT_OF_RESOURCES;
            default -> DeviceException.Kind.FAULT;
          };
      throw new DeviceException(
          kind, "Cannot " + action + ": OpenCL reports " + CL.stringFor_errorCode(code), null);
    }
  }
}
