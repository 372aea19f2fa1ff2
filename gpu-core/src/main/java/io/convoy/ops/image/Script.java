package io.convoy.ops.image;

import static io.convoy.kernels.Ints.ceilDiv;
import static io.convoy.kernels.Ints.roundUp;

import io.convoy.kernels.ImageKernel;
import io.convoy.kernels.Target;
import io.convoy.runtime.Arguments;
import io.convoy.runtime.Context;
import io.convoy.runtime.DeviceBuffer;
import io.convoy.runtime.Grid;
import io.convoy.runtime.Kernel;
import io.convoy.runtime.Queue;
import io.convoy.runtime.Region;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The memory, tables and launches for a set of rows, as {@code image/jobs.cl} reads them. It is
 * written on the host alone, and touches the device only when a {@link Work} runs.
 */
public final class Script {
  /** Offsets must fit in 32 bits as words. */
  public static final long MAX_MEMORY_BYTES = 1L << 34;

  public static final int ALIGNMENT = 16;

  /** Enqueues kernels. */
  public interface Work {
    void run(Queue queue, DeviceBuffer memory, DeviceBuffer tables);
  }

  /** One kernel's jobs: each is its first work-group and where its description is. */
  private static final class Jobs {
    final IntStream.Builder list = IntStream.builder();
    int groups;
  }

  private final Context context;
  private final int flags;
  private final Map<ImageKernel, Jobs> pending = new EnumMap<>(ImageKernel.class);
  private final Map<Object, Integer> shared = new HashMap<>();
  private int[] tables;
  private int words;
  private long memoryBytes;

  /** The tables start with a word of flags for each row, which kernels may raise. */
  public Script(Context context, int rows) {
    this.context = context;
    flags = rows;
    words = rows;
    tables = new int[32 * rows];
  }

  /** Returns the offset of new memory. */
  public long reserve(long bytes) {
    long offset = memoryBytes;
    memoryBytes = roundUp(offset + bytes, ALIGNMENT);
    return offset;
  }

  /** The same for a graph's results, which it may write in its widest vectors. */
  public long reserveAligned(long bytes) {
    memoryBytes = roundUp(memoryBytes, Region.ALIGNMENT);
    return reserve(bytes);
  }

  /** Adds to the tables, and returns the index of the first word. */
  public int put(int... values) {
    if (words + values.length > tables.length) {
      tables = Arrays.copyOf(tables, Math.max(2 * tables.length, words + values.length));
    }
    System.arraycopy(values, 0, tables, words, values.length);
    words += values.length;
    return words - values.length;
  }

  /** The same for a table that all rows with an equal key share. */
  int share(Object key, Supplier<int[]> values) {
    return shared.computeIfAbsent(key, unused -> put(values.get()));
  }

  void addJob(ImageKernel kernel, long groups, int descriptionAt) {
    Jobs jobs = pending.computeIfAbsent(kernel, unused -> new Jobs());
    jobs.list.add(jobs.groups).add(descriptionAt);
    jobs.groups = Math.toIntExact(jobs.groups + groups);
  }

  /** A job with a work-group for each span of its elements. What is put next continues it. */
  void addSpans(ImageKernel kernel, long elements, int... description) {
    addJob(kernel, ceilDiv(elements, ImageKernel.SPAN), put(description));
  }

  /** The launches for the jobs since the last call. Their programs start to build now. */
  public Work takeJobs() {
    List<Work> launches = new ArrayList<>();
    Target target = context.target();
    pending.forEach((which, jobs) -> {
      Kernel kernel = context.kernel(which.source(target), which.entry());
      Grid grid = new Grid(ImageKernel.items(target), jobs.groups, 1, 1);
      int[] list = jobs.list.build().toArray();
      int listAt = put(list);
      launches.add((queue, memory, words) ->
          queue.launch(
              kernel,
              grid,
              new Arguments().buffer(memory).buffer(words).ints(listAt, list.length / 2)));
    });
    pending.clear();
    return (queue, memory, words) -> launches.forEach(launch -> launch.run(queue, memory, words));
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  public ByteBuffer tables() {
    ByteBuffer bytes = ByteBuffer.allocate(4 * words).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(tables, 0, words);
    return bytes;
  }

  /** Waits for the device, and gives each row's flags. */
  public IntBuffer readFlags(Queue queue, DeviceBuffer words) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * flags).order(ByteOrder.LITTLE_ENDIAN);
    queue.read(words.start(), bytes);
    return bytes.asIntBuffer();
  }

  /** Has {@code flag} raised for a row if one of its float tensors holds NaN. */
  public void searchForNan(Slot tensor, int row, int flag) {
    int count = (int) (tensor.format().bytes() / 4);
    addSpans(ImageKernel.FLAG_NAN, count, tensor.word(), count, row, flag);
  }

  static int word(long offset) {
    return (int) (offset / 4);
  }
}
