/**
 * Benchmarks. They print figures and assert nothing about speed. Run them with {@code
 * bin/benchmark}.
 */
package io.convoy.bench;
