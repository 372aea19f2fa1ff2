package io.convoy.spark.files;

import java.io.Serializable;

/**
 * A listed file.
 *
 * @param root the qualified path of the folder that was listed
 * @param name relative to {@code root}, with forward slashes
 * @param modified in milliseconds since 1970
 */
record FileEntry(String root, String name, long length, long modified) implements Serializable {
  String path() {
    return Folder.join(root, name);
  }
}
