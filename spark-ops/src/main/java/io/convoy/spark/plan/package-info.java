/** Convoy in a query plan: one scalar expression, lifted late into an operator that batches. */
package io.convoy.spark.plan;
