/**
 * Convoy's public API for Spark. Start at {@link io.convoy.spark.Convoy}. Subpackages are internal.
 */
package io.convoy.spark;
