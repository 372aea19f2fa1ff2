package io.convoy.image;

import static io.convoy.kernels.Ints.ceilDiv;

import io.convoy.image.sequential.BlockTransform;
import io.convoy.image.sequential.ScanWriter;
import java.util.Arrays;
import java.util.List;
import javax.imageio.plugins.jpeg.JPEGQTable;

/**
 * Cuts an image into a JPEG file's units: a grey block, or four of luma and one each of Cb and Cr.
 * It takes a run of them at a time, with loops of the kind that {@link BlockTransform} describes.
 */
final class JpegUnits {
  private static final int MOST_BLOCKS = 512;
  // 128 and just under a half, with 16 bits of fraction.
  private static final int CHROMA_OFFSET = (128 << 16) + 32_767;

  private final Pixels image;
  private final boolean grey;
  private final int side;
  private final int across;
  private final int total;
  private final int run;
  private final int lumaBlocks;
  // Block b of unit u is at b * run + u.
  private final BlockTransform luma;
  private final BlockTransform chroma;
  private final int[][] lineStarts = new int[8][];
  private final int[][] columnStarts = new int[8][];
  private final int[] blues;
  private final int[] reds;

  JpegUnits(Pixels image, int quality) {
    this.image = image;
    grey = image.order() == PixelOrder.GREY;
    side = grey ? 8 : 16;
    across = ceilDiv(image.width(), side);
    total = across * ceilDiv(image.height(), side);
    int perUnit = grey ? 1 : 4;
    run = ceilDiv(total, ceilDiv(total, MOST_BLOCKS / perUnit));
    lumaBlocks = perUnit * run;
    luma = new BlockTransform(JPEGQTable.K1Luminance, quality, lumaBlocks);
    chroma = new BlockTransform(JPEGQTable.K2Chrominance, quality, grey ? 0 : 2 * run);
    Arrays.setAll(lineStarts, unused -> new int[lumaBlocks]);
    Arrays.setAll(columnStarts, unused -> new int[lumaBlocks]);
    blues = new int[lumaBlocks];
    reds = new int[lumaBlocks];
  }

  /** Luma's quantisation table, and chroma's if there is colour. */
  List<byte[]> divisors() {
    return grey ? List.of(luma.divisors()) : List.of(luma.divisors(), chroma.divisors());
  }

  void writeTo(ScanWriter scan) {
    for (int first = 0; first < total; first += run) {
      locate(first);
      if (grey) {
        readGrey();
      } else {
        readColour();
        padChroma(first);
        chroma.transform();
      }
      luma.transform();
      for (int unit = 0; unit < Math.min(run, total - first); unit++) {
        for (int block = unit; block < lumaBlocks; block += run) {
          luma.write(block, scan, 0);
        }
        if (!grey) {
          chroma.write(unit, scan, 1);
          chroma.write(run + unit, scan, 2);
        }
      }
    }
  }

  /** Pixels beyond the edge repeat the last one. */
  private void locate(int first) {
    int size = image.order().bytes();
    for (int block = 0; block < lumaBlocks; block++) {
      int unit = first + block % run;
      int top = unit / across * side + block / run / 2 * 8;
      int left = unit % across * side + block / run % 2 * 8;
      for (int i = 0; i < 8; i++) {
        lineStarts[i][block] = Math.min(top + i, image.height() - 1) * image.width() * size;
        columnStarts[i][block] = Math.min(left + i, image.width() - 1) * size;
      }
    }
  }

  private void readGrey() {
    byte[] data = image.data();
    for (int place = 0; place < 64; place++) {
      int[] lines = lineStarts[place / 8];
      int[] columns = columnStarts[place % 8];
      int[] to = luma.samplesAt(place / 8, place % 8);
      for (int i = 0; i < to.length; i++) {
        to[i] = Byte.toUnsignedInt(data[lines[i] + columns[i]]) - 128;
      }
    }
  }

  private void readColour() {
    for (int y = 0; y < 4; y++) {
      for (int x = 0; x < 4; x++) {
        // Halves round down and up in turn.
        int start = 1 + x % 2 - 4 * 128;
        Arrays.fill(blues, start);
        Arrays.fill(reds, start);
        for (int corner = 0; corner < 4; corner++) {
          int[] pixels = gather(2 * y + corner / 2, 2 * x + corner % 2);
          addChroma(pixels, -11_059, -21_709, 32_768, blues);
          addChroma(pixels, 32_768, -27_439, -5329, reds);
          toLuma(pixels);
        }
        quarter(blues);
        quarter(reds);
        for (int block = 0; block < 4; block++) {
          int[] to = chroma.samplesAt(y + block / 2 * 4, x + block % 2 * 4);
          System.arraycopy(blues, block * run, to, 0, run);
          System.arraycopy(reds, block * run, to, run, run);
        }
      }
    }
  }

  /** Puts one pixel of each block in its luma's place, as 0xRRGGBB. */
  private int[] gather(int y, int x) {
    byte[] data = image.data();
    int red = image.order().offsetOf(0);
    int blue = image.order().offsetOf(2);
    int[] lines = lineStarts[y];
    int[] columns = columnStarts[x];
    int[] to = luma.samplesAt(y, x);
    for (int i = 0; i < to.length; i++) {
      int at = lines[i] + columns[i];
      to[i] = (data[at + red] & 0xFF) << 16 | (data[at + 1] & 0xFF) << 8 | (data[at + blue] & 0xFF);
    }
    return to;
  }

  /** Below the image, chroma repeats its own last line, which may stand for two of the image's. */
  private void padChroma(int first) {
    int last = (image.height() - 1) % side / 2;
    int from = Math.max(0, total - across - first);
    for (int place = 8 * (last + 1); place < 64 && from < run; place++) {
      for (int start : new int[] {from, run + from}) {
        System.arraycopy(
            chroma.samplesAt(last, place % 8),
            start,
            chroma.samplesAt(place / 8, place % 8),
            start,
            run - from);
      }
    }
  }

  private static void addChroma(int[] pixels, int ofRed, int ofGreen, int ofBlue, int[] sums) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += (weighed(pixels[i], ofRed, ofGreen, ofBlue) + CHROMA_OFFSET) >> 16;
    }
  }

  private static void toLuma(int[] pixels) {
    for (int i = 0; i < pixels.length; i++) {
      pixels[i] = ((weighed(pixels[i], 19_595, 38_470, 7471) + 32_768) >> 16) - 128;
    }
  }

  private static int weighed(int pixel, int ofRed, int ofGreen, int ofBlue) {
    return ofRed * (pixel >> 16) + ofGreen * (pixel >> 8 & 0xFF) + ofBlue * (pixel & 0xFF);
  }

  private static void quarter(int[] sums) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] >>= 2;
    }
  }
}
