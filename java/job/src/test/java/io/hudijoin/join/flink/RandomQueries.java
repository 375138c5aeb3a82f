package io.hudijoin.join.flink;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Stars, snowflakes, self-joins and pairs, nested on either side, with steps anywhere. */
final class RandomQueries {
  private final Random random;
  private final long ttl;
  private final boolean lookUps;
  private int aliases;

  /** With {@code lookUps}, nearly every join is an inner or left one on a unique key. */
  RandomQueries(Random random, boolean lookUps, long ttl) {
    this.random = random;
    this.lookUps = lookUps;
    this.ttl = ttl;
  }

  Query next(int tables) {
    if (tables == 1) {
      return withSteps(Query.table(pick(World.TABLES), "x" + aliases++));
    }
    int onTheRight = random.nextInt(4) == 0 ? 1 + random.nextInt(tables - 1) : 1;
    Query left = next(tables - onTheRight);
    String driver = "x" + aliases + "_";
    Query right = next(onTheRight);
    boolean lookUp = lookUps && random.nextInt(12) > 0;
    Map<String, String> on = new TreeMap<>();
    on.put(
        joinColumn(left),
        lookUp ? driver + pick(List.of("id", "id", "id", "u")) : joinColumn(right));
    if (random.nextInt(6) == 0) {
      on.putIfAbsent(joinColumn(left), driver + "a");
    }
    String how = pick(List.of("inner", "left", "right", "full").subList(0, lookUp ? 2 : 4));
    return withSteps(
        left.join(
            right, how, on, random.nextInt(3) > 0 ? ttl : 0, random.nextInt(3) == 0 ? ttl : 0));
  }

  private Query withSteps(Query query) {
    List<String> numbers = query.names().stream().filter(name -> name.endsWith("_v")).toList();
    return switch (numbers.isEmpty() ? -1 : random.nextInt(9)) {
      case 0 -> query.whereSmall(pick(numbers));
      case 1 -> query.withThird("third" + aliases++ + "_v", pick(numbers));
      case 2 -> {
        String dropped = pick(numbers);
        yield query.select(query.names().stream().filter(name -> !name.equals(dropped)).toList());
      }
      default -> query;
    };
  }

  private String joinColumn(Query query) {
    return pick(query.names().stream().filter(name -> !name.endsWith("_v")).toList());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
