/** The {@code convoy_images} data source: folders of image files, read and written. */
package io.convoy.spark.files;
