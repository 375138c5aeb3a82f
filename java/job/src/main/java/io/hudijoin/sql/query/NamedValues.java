package io.hudijoin.sql.query;

import io.hudijoin.sql.query.Scope.Column;
import io.hudijoin.sql.query.Value.Field;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives expressions fields of their own, and the same field to two that are written alike. */
final class NamedValues {
  private static final Pattern LITERAL_OR_CALL = Pattern.compile("'[^']*'|`?(\\w+)`?\\(|`[^`]*`");

  private final QueryResolver resolver;
  private final String name;
  private final Map<String, Field> byText = new HashMap<>();
  private final Map<Field, Value> computed = new LinkedHashMap<>();

  /** The fields are named after {@code name}. */
  NamedValues(QueryResolver resolver, String name) {
    this.resolver = resolver;
    this.name = name;
  }

  /** A value that is a field stays that. */
  Field field(Value value) {
    return value.field() == null ? field(value, "") : value.field();
  }

  Field field(Value value, String type) {
    Field field =
        byText.computeIfAbsent(spelling(value), any -> resolver.newField(name + ".value", type));
    computed.putIfAbsent(field, value);
    return field;
  }

  /** The field that the expression has been given, or else the expression. */
  Value known(Value value) {
    Field field = byText.get(spelling(value));
    return field == null ? value : Value.of(field, value.line());
  }

  Column known(Column column) {
    return column.value() == null ? column : column.with(known(column.value()));
  }

  Map<Field, Value> computed() {
    return computed;
  }

  /** Case does not count in the names of functions. */
  private static String spelling(Value value) {
    return LITERAL_OR_CALL
        .matcher(value.text())
        .replaceAll(
            it ->
                it.group(1) == null
                    ? Matcher.quoteReplacement(it.group())
                    : it.group(1).toUpperCase(Locale.ROOT) + "(");
  }
}
