/** The SQL functions, which every language calls: from their arguments to a checked program. */
package io.convoy.spark.sql;
