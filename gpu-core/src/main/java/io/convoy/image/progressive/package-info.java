/**
 * Recodes a progressive JPEG as a sequential one with the same coefficients. ImageIO renders the
 * whole picture after each of a progressive file's ten or so scans, and this way only once.
 */
package io.convoy.image.progressive;
