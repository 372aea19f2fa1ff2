/** Runs graphs over batches of rows: planning, memory and the cache of prepared models. */
package io.convoy.engine;
