package io.convoy.spark.cli;

import io.convoy.spark.ConvOptions;
import io.convoy.spark.Model;
import io.convoy.spark.Preprocess;
import io.convoy.spark.Weights;

/** The demo's network: a blur, Sobel gradients of each colour, and the sum of their sizes. */
final class EdgeModel {
  private static final float[] BINOMIAL = {1, 4, 6, 4, 1};
  private static final float[][] SOBEL_X = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  private static final float[][] SOBEL_Y = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};

  private EdgeModel() {}

  static Model create() {
    float[][] gaussian = new float[5][5];
    for (int y = 0; y < 5; y++) {
      for (int x = 0; x < 5; x++) {
        gaussian[y][x] = BINOMIAL[y] * BINOMIAL[x] / 256;
      }
    }
    float[][][][] blur = {{gaussian}, {gaussian}, {gaussian}};
    float[][][][] gradients = {{SOBEL_X}, {SOBEL_Y}, {SOBEL_X}, {SOBEL_Y}, {SOBEL_X}, {SOBEL_Y}};
    float[] pairSums = {1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1};
    return Model.builder()
        .depthwiseConv2d(Weights.of(blur), ConvOptions.DEFAULTS)
        .depthwiseConv2d(Weights.of(gradients), ConvOptions.DEFAULTS.activation("abs"))
        .conv2d(Weights.of(pairSums, 3, 6, 1, 1), ConvOptions.DEFAULTS.activation("clip:0,255"))
        .build()
        .withPreprocess(Preprocess.NONE);
  }
}
