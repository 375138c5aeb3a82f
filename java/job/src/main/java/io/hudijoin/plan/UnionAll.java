package io.hudijoin.plan;

import io.hudijoin.row.Schema;
import java.util.List;
import java.util.Map;

/** The rows of several streams. The first column of its key holds the name of a row's branch. */
public record UnionAll(String id, List<Branch> branches, Schema schema) implements Node {
  /** {@code columns} has, by each other name of the union, that of the input's column. */
  public record Branch(String name, Node input, Map<String, String> columns) {}

  @Override
  public List<Node> inputs() {
    return branches.stream().map(Branch::input).toList();
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.union(this);
  }
}
