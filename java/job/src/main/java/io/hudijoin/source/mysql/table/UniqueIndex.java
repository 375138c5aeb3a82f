package io.hudijoin.source.mysql.table;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A unique index on columns, other than the primary key.
 *
 * @param named false if MySQL chose the name. It is then this one, or has a number after it
 */
public record UniqueIndex(String name, List<String> columns, boolean named) {
  public boolean isCalled(String index) {
    return named && name.equalsIgnoreCase(index);
  }

  public boolean mayBeCalled(String index) {
    return !named && index.matches("(?iu)" + Pattern.quote(name) + "(_\\d+)?");
  }
}
