package io.hudijoin.run;

/** What the verb plan shows of a revision. */
record Outline(List<Table> tables, List<String> notices) {
  /** A table that is left behind has no columns and no key here. */
  record Table(
      String name,
      String path,
      Verdict.Action action,
      String reason,
      List<String> key,
      Map<String, String> columns) {}

  static Outline of(Revision revision) {
    List<Table> tables = new ArrayList<>();
    Map<String, Verdict> verdicts = new LinkedHashMap<>(revision.verdicts());
    for (Plan.Table table : revision.plan().tables()) {
      tables.add(table(table.write(), verdicts.remove(table.name()), table.input().schema()));
    }
    if (!verdicts.isEmpty()) {
      Schema none = new Schema(List.of(), List.of());
      revision.before().description().writes().stream()
          .filter(write -> verdicts.containsKey(write.name()))
          .forEach(write -> tables.add(table(write, verdicts.get(write.name()), none)));
    }
    return new Outline(tables, revision.plan().notices());
  }

  private static Table table(JobDescription.Write write, Verdict verdict, Schema schema) {
    Map<String, String> columns = new LinkedHashMap<>();
    schema.columns().forEach(each -> columns.put(each.name(), each.named("").toString().strip()));
    return new Table(
        write.name(), write.path(), verdict.action(), verdict.reason(), schema.key(), columns);
  }
}
