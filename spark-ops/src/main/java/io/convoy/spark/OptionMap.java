package io.convoy.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** Options as the SQL functions take them. They are checked there, not here. */
record OptionMap(Map<String, String> values) implements Serializable {
  static final OptionMap EMPTY = new OptionMap(Map.of());

  OptionMap with(String name, Object value) {
    Map<String, String> extended = new TreeMap<>(values);
    extended.put(name, value instanceof Enum<?> constant ? constant.name() : value.toString());
    return new OptionMap(extended);
  }

  Column column() {
    return functions
        .map(
            values.entrySet().stream()
                .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                .map(functions::lit)
                .toArray(Column[]::new))
        .cast("map<string,string>");
  }
}
