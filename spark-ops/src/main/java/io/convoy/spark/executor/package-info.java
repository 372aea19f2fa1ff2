/** What an executor holds: its settings, its engine, and the graphs that were broadcast to it. */
package io.convoy.spark.executor;
