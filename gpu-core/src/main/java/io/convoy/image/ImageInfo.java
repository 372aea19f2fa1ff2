package io.convoy.image;

/**
 * What an image file's header says.
 *
 * @param height after EXIF orientation, as is {@code width}
 * @param channels as stored, alpha included; a palette counts as its colours
 * @param bits for each sample
 */
public record ImageInfo(int height, int width, int channels, int bits) {}
