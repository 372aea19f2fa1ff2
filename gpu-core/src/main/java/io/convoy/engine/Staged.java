package io.convoy.engine;

import static io.convoy.tensor.Checks.requireInput;

import io.convoy.graph.RowFormat;
import io.convoy.graph.Stage;
import io.convoy.image.Bands;
import io.convoy.image.BaselineJpeg;
import io.convoy.image.ImageDecoder;
import io.convoy.image.Orientation;
import io.convoy.image.PixelOrder;
import io.convoy.image.Pixels;
import io.convoy.kernels.Target;
import io.convoy.ops.image.JpegPass;
import io.convoy.tensor.Layout;
import io.convoy.tensor.Shape;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An input on its way into pinned memory.
 *
 * @param format what the first stage gets
 * @param encoded set if the bytes are a file that the device is to decode into that format
 * @param pixels gives an 8-bit image on the heap instead, for {@link Strips}
 */
record Staged(
    RowFormat format,
    @Nullable Encoded encoded,
    long bytes,
    Consumer<ByteBuffer> writer,
    @Nullable Supplier<Pixels> pixels) {
  /** {@code decoder} takes over if the device gives up. */
  record Encoded(JpegPass pass, ImageDecoder decoder) {}

  Staged(RowFormat format, Consumer<ByteBuffer> writer) {
    this(format, null, format.bytes(), writer, null);
  }

  /** Leaves a baseline JPEG file as it is, for the device to decode. */
  static Staged preferringDevice(RowPart part, Stage.Reading reading, Target target) {
    if (part instanceof RowPart.OfFile file && reading != Stage.Reading.BANDS) {
      BaselineJpeg jpeg =
          BaselineJpeg.parse(file.content(), file.decoder().maxPixels()).orElse(null);
      if (jpeg != null) {
        Orientation turn = jpeg.orientation();
        return new Staged(
            new RowFormat.OfImage(
                turn.uprightHeight(), turn.uprightWidth(), PixelOrder.blueFirst(jpeg.components())),
            new Encoded(new JpegPass(jpeg, target), file.decoder()),
            file.content().limit(),
            to -> to.put(file.content().duplicate()),
            () -> file.decoder().decode(file.bytes()));
      }
    }
    return onHost(part, reading);
  }

  static Staged onHost(RowPart part, Stage.Reading reading) {
    if (part instanceof RowPart.OfTensor tensor) {
      List<Integer> extents = tensor.type().shape().extents();
      for (int extent : extents) {
        requireInput(extent > 0, "Invalid input shape %s: every extent must be positive", extents);
      }
      return new Staged(new RowFormat.OfTensor(tensor.type()), tensor.writer());
    }
    if (part instanceof RowPart.OfFile file) {
      byte[] content = file.bytes();
      Optional<Bands> bands =
          switch (reading) {
            case PIXELS -> Optional.empty();
            case DEEP_PIXELS -> file.decoder().decodeDeep(content);
            case BANDS -> Optional.of(file.decoder().decodeBands(content));
          };
      return bands.map(Staged::of).orElseGet(() -> of(file.decoder().decode(content)));
    }
    return of(((RowPart.OfImage) part).pixels());
  }

  /** The device memory that it takes before the first stage, beyond that of its format. */
  long decodingBytes() {
    return encoded == null ? 0 : bytes + encoded.pass.scratchBytes();
  }

  private static Staged of(Pixels image) {
    return new Staged(
        new RowFormat.OfImage(image.height(), image.width(), image.order()),
        null,
        image.data().length,
        to -> to.put(image.data()),
        () -> image);
  }

  private static Staged of(Bands bands) {
    Shape shape = bands.shape(Layout.HWC);
    return new Staged(
        new RowFormat.OfBands(shape.extent(0), shape.extent(1), shape.extent(2), bands.opaque()),
        to -> bands.writeTo(to.asFloatBuffer(), Layout.HWC));
  }
}
