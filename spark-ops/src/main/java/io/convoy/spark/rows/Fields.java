package io.convoy.spark.rows;

import static io.convoy.tensor.Checks.requireInput;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The fields that Convoy reads from a struct, found by name in any order. */
record Fields(List<String> names, List<DataType> types, List<Integer> ordinals)
    implements Serializable {
  /** Empty unless the struct has each wanted field, in a type of the same kind. */
  static Optional<Fields> find(DataType type, StructType wanted) {
    if (!(type instanceof StructType struct)) {
      return Optional.empty();
    }
    List<Integer> ordinals = new ArrayList<>();
    for (StructField field : wanted.fields()) {
      OptionalInt ordinal =
          IntStream.range(0, struct.size())
              .filter(i ->
                  struct.fields()[i].name().equalsIgnoreCase(field.name())
                      && converts(struct.fields()[i].dataType(), field.dataType()))
              .findFirst();
      if (ordinal.isEmpty()) {
        return Optional.empty();
      }
      ordinals.add(ordinal.getAsInt());
    }
    return Optional.of(
        new Fields(
            List.of(wanted.fieldNames()),
            Arrays.stream(wanted.fields()).map(StructField::dataType).toList(),
            ordinals));
  }

  /** The struct with the wanted fields in their wanted types. */
  DataType castFrom(DataType type) {
    StructField[] fields = ((StructType) type).fields().clone();
    for (int i = 0; i < names.size(); i++) {
      StructField given = fields[ordinals.get(i)];
      if (!given.dataType().sameType(types.get(i))) {
        fields[ordinals.get(i)] = DataTypes.createStructField(given.name(), types.get(i), true);
      }
    }
    return new StructType(fields);
  }

  /** A field that must not be null. */
  Object get(Object struct, String name) {
    int index = names.indexOf(name);
    InternalRow row = (InternalRow) struct;
    requireInput(!row.isNullAt(ordinals.get(index)), "Invalid input: its field %s is null", name);
    return row.get(ordinals.get(index), types.get(index));
  }

  private static boolean converts(DataType from, DataType to) {
    if (from instanceof ArrayType source && to instanceof ArrayType target) {
      return converts(source.elementType(), target.elementType());
    }
    return to instanceof IntegralType
        ? from instanceof IntegralType
        : to instanceof NumericType ? from instanceof NumericType : from.sameType(to);
  }
}
