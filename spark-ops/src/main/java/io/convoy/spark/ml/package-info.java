/** What Convoy's ML stages share: their parameters, and how they are saved. */
package io.convoy.spark.ml;
