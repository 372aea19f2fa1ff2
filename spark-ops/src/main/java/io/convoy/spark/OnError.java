package io.convoy.spark;

/** What becomes of an unreadable image, or of a row of the wrong shape. */
public enum OnError {
  /** The query fails, naming the cause, and the file where that is known. */
  FAIL,
  /** The result is null, and the row is counted in the SQL metrics. */
  NULL
}
