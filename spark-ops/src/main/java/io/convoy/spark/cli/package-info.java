/** The command line behind {@code bin/convoy}, and the jar's main class. */
package io.convoy.spark.cli;
