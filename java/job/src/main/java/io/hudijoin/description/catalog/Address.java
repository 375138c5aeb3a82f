package io.hudijoin.description.catalog;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** Where a catalog is. It holds no secret, and its text names the catalog in a sentence. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Address.Hive.class, name = "hive"),
  @JsonSubTypes.Type(value = Address.Glue.class, name = "glue")
})
public sealed interface Address {
  /** {@code uri} is thrift://host:port, or several of one metastore with commas between them. */
  record Hive(String uri) implements Address {
    @Override
    public String toString() {
      return "the metastore " + uri;
    }
  }

  /** Each is null for what AWS's own tools would take. */
  record Glue(String region, String catalogId, String endpoint) implements Address {
    @Override
    public String toString() {
      return "Glue" + (region == null ? "" : " in " + region);
    }
  }
}
