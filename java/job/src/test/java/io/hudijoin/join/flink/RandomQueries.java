package io.hudijoin.join.flink;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Stars, snowflakes, self-joins and pairs, nested on either side, with steps anywhere. Those may be
 * groups, latest rows and unions.
 */
final class RandomQueries {
  private final Random random;
  private final long ttl;
  private final boolean lookUps;
  private final boolean groups;
  private int aliases;

  /** With {@code lookUps}, nearly every join is an inner or left one on a unique key. */
  RandomQueries(Random random, boolean lookUps, long ttl, boolean groups) {
    this.groups = groups;
    this.random = random;
    this.lookUps = lookUps;
    this.ttl = ttl;
  }

  Query next(int tables) {
    if (tables == 1) {
      return withSteps(table());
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
    // The first column of a group is in its key.
    on.replaceAll((from, to) -> right.names().contains(to) ? to : joinable(right).get(0));
    if (random.nextInt(6) == 0 && right.names().contains(driver + "a")) {
      on.putIfAbsent(joinColumn(left), driver + "a");
    }
    String how = pick(List.of("inner", "left", "right", "full").subList(0, lookUp ? 2 : 4));
    return withSteps(
        left.join(
            right, how, on, random.nextInt(3) > 0 ? ttl : 0, random.nextInt(3) == 0 ? ttl : 0));
  }

  private Query table() {
    String name = pick(World.TABLES);
    String alias = "x" + aliases++;
    Query table = Query.table(name, alias);
    return switch (groups ? random.nextInt(8) : -1) {
      case 0 -> {
        List<String> key =
            name.equals("t3") ? List.of(alias + "_id", alias + "_a") : List.of(alias + "_id");
        yield Groups.latest(table, by(table), List.of(alias + "_v"), key, random.nextBoolean());
      }
      case 1 ->
          Groups.union(
              alias + "_shard", table, Query.table(name.equals("t3") ? name : "t0", alias));
      default -> table;
    };
  }

  private Query withGroups(Query query) {
    return switch (groups ? random.nextInt(9) : -1) {
      case 0, 1, 2 -> withSteps(group(query));
      case 3 -> {
        List<String> order = new ArrayList<>(query.names());
        order.removeIf(name -> name.endsWith("_list"));
        Collections.shuffle(order, random);
        yield withSteps(Groups.latest(query, by(query), order, List.of(), random.nextBoolean()));
      }
      case 4 ->
          Groups.union(
              "union" + aliases++ + "_shard",
              query,
              numbers(query).isEmpty() ? query : query.whereSmall(pick(numbers(query))));
      default -> query;
    };
  }

  private Query group(Query query) {
    String alias = "g" + aliases++;
    Map<String, Groups.Call> calls = new TreeMap<>();
    calls.put(alias + "_count_v", Groups.count());
    calls.put(alias + "_kinds_v", Groups.countDistinct(joinColumn(query)));
    calls.put(alias + "_extreme", Groups.extreme(joinColumn(query), random.nextBoolean()));
    calls.put(alias + "_kinds_list", Groups.listDistinct(joinColumn(query)));
    List<String> numbers = numbers(query);
    if (!numbers.isEmpty()) {
      calls.put(alias + "_sum_v", Groups.sum(pick(numbers)));
      calls.put(alias + "_small_v", Groups.sumDistinct(pick(numbers), pick(numbers)));
      calls.put(alias + "_extreme_v", Groups.extreme(pick(numbers), random.nextBoolean()));
      calls.put(alias + "_list", Groups.list(pick(numbers), joinColumn(query)));
    }
    calls.keySet().removeIf(any -> random.nextBoolean());
    return Groups.group(query, by(query), calls);
  }

  private List<String> by(Query query) {
    String first = joinColumn(query);
    return Stream.of(first, random.nextInt(4) == 0 ? joinColumn(query) : first).distinct().toList();
  }

  private Query withSteps(Query query) {
    return withGroups(withCalc(query));
  }

  private static List<String> numbers(Query query) {
    return query.names().stream().filter(name -> name.endsWith("_v")).toList();
  }

  private static List<String> joinable(Query query) {
    return query.names().stream().filter(name -> !name.matches(".*_(v|list|shard)")).toList();
  }

  private Query withCalc(Query query) {
    List<String> numbers = numbers(query);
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
    return pick(joinable(query));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
