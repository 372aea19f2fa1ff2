package io.convoy.spark.rows;

import static io.convoy.tensor.Checks.require;
import static io.convoy.tensor.Checks.requireInput;

import io.convoy.engine.RowPart;
import io.convoy.graph.RowFormat;
import io.convoy.image.ImageDecoder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A struct with a field for each of a model's inputs. */
public record SeveralInputs(List<Field> fields) implements Input {
  /** {@code type} is after the cast. */
  record Field(String name, int ordinal, DataType type, Input input) implements Serializable {}

  /** Fields are matched by name, or by position if the struct has none of the names. */
  public static SeveralInputs of(DataType type, List<String> names) {
    require(
        type instanceof StructType,
        "Invalid input type %s: the model takes a struct of %s",
        type.simpleString(),
        names);
    StructType struct = (StructType) type;
    List<String> given = List.of(struct.fieldNames());
    boolean byPosition = given.size() == names.size() && Collections.disjoint(given, names);
    require(
        byPosition || given.containsAll(names),
        "Invalid input: the struct has the fields %s, but the model takes %s",
        given,
        names);
    List<Field> fields = new ArrayList<>();
    for (String name : names) {
      int ordinal = byPosition ? fields.size() : given.indexOf(name);
      DataType column = struct.fields()[ordinal].dataType();
      Input input = Input.of(column, null);
      fields.add(new Field(name, ordinal, input.castFrom(column), input));
    }
    return new SeveralInputs(fields);
  }

  @Override
  public DataType castFrom(DataType type) {
    StructField[] cast = ((StructType) type).fields().clone();
    fields.forEach(field ->
        cast[field.ordinal] =
            DataTypes.createStructField(cast[field.ordinal].name(), field.type, true));
    return new StructType(cast);
  }

  @Override
  public List<List<RowFormat>> possibleFormats() {
    return List.of(
        fields.stream().flatMap(field -> field.input.possibleFormats().get(0).stream()).toList());
  }

  @Override
  public List<RowPart> read(Object value, ImageDecoder decoder) {
    InternalRow row = (InternalRow) value;
    List<RowPart> parts = new ArrayList<>();
    for (Field field : fields) {
      requireInput(
          !row.isNullAt(field.ordinal), "Invalid input: its field for '%s' is null", field.name);
      parts.addAll(field.input.read(row.get(field.ordinal, field.type), decoder));
    }
    return parts;
  }

  @Override
  public boolean isImage() {
    return fields.stream().anyMatch(field -> field.input.isImage());
  }
}
