package io.hudijoin.kafka;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.csv.CsvRowDataDeserializationSchema;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParser;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Flink's csv or json format, asked for text alone. Their own conversions turn 1.5 into 1, "yes"
 * into false and a decimal that is too long into NULL. Both stop after a record's first row, so
 * this looks for more.
 */
final class Syntax {
  static final String SEVERAL_VALUES = "holds several JSON values, and a record must hold one";
  static final JsonFactory JSON =
      new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private final DeserializationSchema<RowData> format;
  private final boolean csv;

  private Syntax(DeserializationSchema<RowData> format, boolean csv) {
    this.format = format;
    this.csv = csv;
    try {
      format.open(null);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  static RowType texts(List<String> names) {
    return new RowType(
        names.stream().map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE)).toList());
  }

  static Syntax csv(RowType type, FormatOptions options) {
    CsvRowDataDeserializationSchema.Builder csv =
        new CsvRowDataDeserializationSchema.Builder(type, InternalTypeInfo.of(type));
    options.character("field-delimiter").ifPresent(csv::setFieldDelimiter);
    options.character("quote-character").ifPresent(csv::setQuoteCharacter);
    options.character("escape-character").ifPresent(csv::setEscapeCharacter);
    options.text("null-literal").ifPresent(csv::setNullLiteral);
    if (options.flag("disable-quote-character")) {
      csv.disableQuoteCharacter();
    }
    return new Syntax(csv.build(), true);
  }

  static Syntax json(RowType type, FormatOptions options) {
    boolean failOnMissingField = options.flag("fail-on-missing-field");
    return new Syntax(
        new JsonParserRowDataDeserializationSchema(
            type, InternalTypeInfo.of(type), failOnMissingField, false, TimestampFormat.SQL),
        false);
  }

  List<RowData> parse(byte[] value) {
    String text = decode(value);
    List<RowData> rows = new ArrayList<>();
    try {
      if (!csv) {
        requireOneValue(text);
      }
      format.deserialize(value, new ListCollector<>(rows));
    } catch (IOException e) {
      throw BadRecord.unparsed(csv ? "CSV" : "JSON", e);
    }
    if (csv && lineBreaks(text.stripTrailing()) > lineBreaksIn(rows.get(0))) {
      throw new BadRecord("holds several lines, and a record must hold one row");
    }
    return rows;
  }

  static String decode(byte[] value) {
    try {
      String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(value)).toString();
      if (text.isBlank()) {
        throw new BadRecord("is empty");
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new BadRecord("is not text in UTF-8");
    }
  }

  private static void requireOneValue(String text) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      if (parser.skipChildren().nextToken() != null) {
        throw new BadRecord(SEVERAL_VALUES);
      }
    }
  }

  private static long lineBreaksIn(RowData row) {
    return IntStream.range(0, row.getArity())
        .filter(column -> !row.isNullAt(column))
        .mapToLong(column -> lineBreaks(row.getString(column).toString()))
        .sum();
  }

  private static long lineBreaks(String text) {
    return text.chars().filter(c -> c == '\n' || c == '\r').count();
  }
}
