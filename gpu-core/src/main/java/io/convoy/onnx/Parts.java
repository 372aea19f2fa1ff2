package io.convoy.onnx;

import ai.onnx.proto.OnnxMl;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/** Counts a file's fields before it is parsed, since two bytes there become a whole object. */
final class Parts {
  // Protobuf's own limit.
  private static final int DEEPEST = 100;

  private final CodedInputStream in;
  private long count;

  private Parts(byte[] file) {
    in = CodedInputStream.newInstance(file);
  }

  static void requireFew(byte[] file) throws IOException {
    new Parts(file).walk(OnnxMl.ModelProto.getDescriptor(), 0);
  }

  private void walk(Descriptor message, int depth) throws IOException {
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int wire = WireFormat.getTagWireType(tag);
      if (depth > DEEPEST || wire == WireFormat.WIRETYPE_START_GROUP) {
        throw new InvalidProtocolBufferException("ONNX has no groups, nor any such nesting");
      }
      FieldDescriptor field = message.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      boolean hasLength = field != null && wire == WireFormat.WIRETYPE_LENGTH_DELIMITED;
      int start = in.getTotalBytesRead();
      if (hasLength && field.getType() == FieldDescriptor.Type.MESSAGE) {
        int outer = in.pushLimit(in.readRawVarint32());
        walk(field.getMessageType(), depth + 1);
        in.popLimit(outer);
      } else {
        in.skipField(tag);
      }
      // A packed list may hold a number in each byte. Weights have a limit of their own.
      boolean isList = hasLength && field.isPackable() && !field.getName().endsWith("_data");
      count += isList ? in.getTotalBytesRead() - start : 1;
      if (count > Limits.PARTS) {
        throw new IllegalArgumentException(
            "Cannot run the model: its file has over "
                + Limits.PARTS
                + " fields, which is Convoy's limit");
      }
    }
  }
}
