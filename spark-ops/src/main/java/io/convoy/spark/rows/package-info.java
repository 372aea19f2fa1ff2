/** Moves values between Spark's rows and a batch's pinned memory, with no boxing. */
package io.convoy.spark.rows;
