package io.hudijoin.source.kafka.format;

import java.io.IOException;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParser;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonToken;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.util.RawValue;

/**
 * JSON in which numbers keep their digits, 1234 differs from "1234", and a missing field from a
 * null.
 */
final class JsonTree {
  private static final JsonFactory JSON =
      new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private JsonTree() {}

  static JsonNode parse(byte[] bytes) {
    try (JsonParser parser = JSON.createParser(RecordSplitter.decode(bytes))) {
      if (parser.nextToken() == null) {
        throw new BadRecord("is empty");
      }
      JsonNode tree = read(parser);
      if (parser.nextToken() != null) {
        throw new BadRecord("holds several JSON values, and a record must hold one");
      }
      return tree;
    } catch (IOException e) {
      throw BadRecord.unparsed("JSON", e);
    }
  }

  /** As in Flink's formats, a record may hold an array of messages. */
  static Iterable<JsonNode> messages(byte[] bytes) {
    JsonNode tree = parse(bytes);
    return tree.isArray() ? tree : List.of(tree);
  }

  static boolean isNull(JsonNode node) {
    return node.isNull() || node.isMissingNode();
  }

  /** A scalar as it was written, nested JSON as JSON, and the empty string for a null. */
  static String text(JsonNode node) {
    return node.isContainerNode() ? node.toString() : node.asText("");
  }

  private static JsonNode read(JsonParser parser) throws IOException {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    return switch (parser.currentToken()) {
      case START_OBJECT -> {
        ObjectNode object = nodes.objectNode();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
          String name = parser.currentName();
          parser.nextToken();
          object.set(name, read(parser));
        }
        yield object;
      }
      case START_ARRAY -> {
        ArrayNode array = nodes.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(read(parser));
        }
        yield array;
      }
      case VALUE_NUMBER_FLOAT, VALUE_NUMBER_INT -> nodes.rawValueNode(new Digits(parser.getText()));
      case VALUE_STRING -> nodes.textNode(parser.getText());
      case VALUE_NULL -> nodes.nullNode();
      default -> nodes.booleanNode(parser.getBooleanValue());
    };
  }

  /** A number as it was written, alone and in nested JSON. A double would lose digits. */
  private static final class Digits extends RawValue {
    Digits(String text) {
      super(text);
    }

    @Override
    public String toString() {
      return rawValue().toString();
    }
  }
}
