package io.hudijoin.source.kafka.format;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.formats.csv.CsvRowDataDeserializationSchema;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.RowType.RowField;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Splits a record into the texts of its columns. Flink's own conversions turn 1.5 into 1, "yes"
 * into false and a decimal that is too long into NULL, and its json rounds nested numbers.
 */
interface RecordSplitter {
  /** The texts of each row. That of a NULL is null. */
  List<String[]> parse(byte[] value);

  static RecordSplitter csv(List<String> names, FormatOptions options) {
    List<RowField> fields =
        names.stream().map(name -> new RowField(name, VarCharType.STRING_TYPE)).toList();
    RowType type = new RowType(fields);
    var csv = new CsvRowDataDeserializationSchema.Builder(type, InternalTypeInfo.of(type));
    options.character("field-delimiter").ifPresent(csv::setFieldDelimiter);
    options.character("quote-character").ifPresent(csv::setQuoteCharacter);
    options.character("escape-character").ifPresent(csv::setEscapeCharacter);
    options.text("null-literal").ifPresent(csv::setNullLiteral);
    if (options.flag("disable-quote-character")) {
      csv.disableQuoteCharacter();
    }
    DeserializationSchema<RowData> format = csv.build();
    ThrowingRunnable.unchecked(() -> format.open(null)).run();
    return value -> List.<String[]>of(csvRow(format, value));
  }

  static RecordSplitter json(List<String> names, FormatOptions options) {
    boolean failOnMissingField = options.flag("fail-on-missing-field");
    return value ->
        StreamSupport.stream(JsonTree.messages(value).spliterator(), false)
            .map(object -> jsonRow(object, names, failOnMissingField))
            .toList();
  }

  static String decode(byte[] value) {
    String text = decode(value, StandardCharsets.UTF_8);
    if (text.isBlank()) {
      throw new BadRecord("is empty");
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  static String decode(byte[] value, Charset charset) {
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(value)).toString();
    } catch (CharacterCodingException e) {
      throw new BadRecord("is not text in " + charset);
    }
  }

  /** Flink's csv stops after a record's first row, so this looks for more. */
  private static String[] csvRow(DeserializationSchema<RowData> format, byte[] value) {
    String text = decode(value);
    try {
      RowData row = format.deserialize(value);
      String[] texts = new String[row.getArity()];
      Arrays.setAll(texts, i -> Objects.toString(row.getString(i), null));
      if (lineBreaks(text.stripTrailing()) > lineBreaks(String.join("", texts))) {
        throw new BadRecord("holds several lines, and a record must hold one row");
      }
      return texts;
    } catch (IOException e) {
      throw BadRecord.unparsed("CSV", e);
    }
  }

  private static String[] jsonRow(JsonNode object, List<String> names, boolean failOnMissingField) {
    if (!object.isObject()) {
      throw new BadRecord("is not JSON of the declared columns: a row must be an object");
    }
    String[] texts = new String[names.size()];
    for (int i = 0; i < texts.length; i++) {
      JsonNode field = object.path(names.get(i));
      if (failOnMissingField && field.isMissingNode()) {
        throw new BadRecord("has no field " + names.get(i));
      }
      texts[i] = JsonTree.isNull(field) ? null : JsonTree.text(field);
    }
    return texts;
  }

  private static long lineBreaks(String text) {
    return text.chars().filter(c -> c == '\n' || c == '\r').count();
  }
}
