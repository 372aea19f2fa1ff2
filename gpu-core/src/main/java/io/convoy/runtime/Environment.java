package io.convoy.runtime;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The process's environment, which drivers read. libc's {@code setenv} frees the old list, under
 * any thread that is starting a process with it, as Hadoop does for each file that it writes. So
 * here a change makes a new list, and nothing is ever freed.
 */
final class Environment {
  private Environment() {}

  static void set(String name, String value) {
    byte[] text = Native.toByteArray(name + "=" + value);
    Pointer entry = allocate(text.length);
    entry.write(0, text, 0, text.length);
    publish(Stream.concat(without(name), Stream.of(entry)));
  }

  static void remove(String name) {
    publish(without(name));
  }

  /** Where the address of the list is kept. */
  static Pointer variable() {
    return NativeLibrary.getProcess().getGlobalVariableAddress("environ");
  }

  private static Stream<Pointer> without(String name) {
    return Arrays.stream(variable().getPointer(0).getPointerArray(0))
        .filter(entry ->
            !entry.getString(0, StandardCharsets.ISO_8859_1.name()).startsWith(name + "="));
  }

  private static void publish(Stream<Pointer> entries) {
    Pointer[] terminated =
        Stream.concat(entries, Stream.of(new Pointer(0))).toArray(Pointer[]::new);
    Pointer list = allocate((long) terminated.length * Native.POINTER_SIZE);
    list.write(0, terminated, 0, terminated.length);
    variable().setPointer(0, list);
  }

  private static Pointer allocate(long bytes) {
    return new Pointer(Native.malloc(bytes));
  }
}
