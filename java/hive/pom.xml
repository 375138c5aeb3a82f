<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hudijoin</groupId>
    <artifactId>hudijoin-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>hudijoin-hive</artifactId>
  <description>
    The Thrift client of Hive's metastore, without the rest of Hive. It is a jar of its own, since
    only a job with such a catalog sends it to a cluster.
  </description>

  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-standalone-metastore-common</artifactId>
      <version>4.1.0</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.thrift</groupId>
      <artifactId>libfb303</artifactId>
      <version>0.9.3</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.thrift</groupId>
      <artifactId>libthrift</artifactId>
      <version>0.25.0</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>hudijoin-hive</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <!-- Otherwise a second build would shade the shaded jar. -->
        <configuration><forceCreation>true</forceCreation></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution><phase>package</phase><goals><goal>shade</goal></goals></execution>
        </executions>
        <configuration>
          <createDependencyReducedPom>false</createDependencyReducedPom>
          <!-- A cluster may have another Hive, and Flink takes org.apache.hadoop from the cluster. -->
          <relocations>
            <relocation>
              <pattern>org.apache.hadoop.hive.metastore.api</pattern>
              <shadedPattern>io.hudijoin.shaded.hive</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.apache.hadoop.hive.metastore.utils</pattern>
              <shadedPattern>io.hudijoin.shaded.hive.utils</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.apache.thrift</pattern>
              <shadedPattern>io.hudijoin.shaded.thrift</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.facebook.fb303</pattern>
              <shadedPattern>io.hudijoin.shaded.fb303</shadedPattern>
            </relocation>
          </relocations>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
          </transformers>
          <filters>
            <filter>
              <artifact>org.apache.hive:*</artifact>
              <includes>
                <include>META-INF/LICENSE</include>
                <include>META-INF/NOTICE</include>
                <include>org/apache/hadoop/hive/metastore/api/**</include>
                <include>org/apache/hadoop/hive/metastore/utils/StringUtils*</include>
              </includes>
              <!-- Most of the jar is the classes of calls that HiveClient does not make. -->
              <excludes>
                <exclude>%regex[.*ThriftHiveMetastore[$](?!Client|Iface|(add_partitions_req|alter_table_with_environment_context|create_database|create_table|drop_partition|drop_table|get_database|get_partition_names|get_table_req|set_ugi)_(args|result)).*]</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
