<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hudijoin</groupId>
    <artifactId>hudijoin-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>hudijoin-libraries</artifactId>
  <description>
    Flink CDC, Hudi and all that they bring, in one jar. Shading is slow, so it has this module to
    itself, and hatch_build.py builds it only when a POM has changed.
  </description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.18.2</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Stays first: it patches Debezium classes under their own names, and the first copy wins. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-mysql-cdc</artifactId>
      <version>3.6.0-2.2</version>
      <exclusions>
        <!-- The JDBC driver is GPL and ships as a jar of its own. -->
        <exclusion><groupId>mysql</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>ch.qos.reload4j</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.jetty</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish.jersey.containers</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish.jersey.inject</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Flink CDC is compiled against this Guava, not the one in Flink 2.2. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-shaded-guava</artifactId>
      <version>31.1-jre-17.0</version>
    </dependency>

    <dependency>
      <groupId>org.apache.hudi</groupId>
      <artifactId>hudi-java-client</artifactId>
      <version>${hudi.version}</version>
      <exclusions>
        <exclusion><groupId>com.uber.m3</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.prometheus</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.arrow</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.curator</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.hudi</groupId><artifactId>hudi-io</artifactId></exclusion>
        <exclusion><groupId>org.apache.hudi</groupId><artifactId>hudi-timeline-service</artifactId></exclusion>
        <exclusion><groupId>org.eclipse.jetty</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.lance</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.rocksdb</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- Replaces the hudi-io with the classifier "shaded" that is excluded above. -->
    <dependency>
      <groupId>org.apache.hudi</groupId>
      <artifactId>hudi-io</artifactId>
      <version>${hudi.version}</version>
      <exclusions>
        <exclusion><groupId>org.apache.arrow</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>

    <!-- Hudi leaves these four to the engine that hosts it. -->
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.11.5</version>
    </dependency>
    <dependency>
      <groupId>org.apache.parquet</groupId>
      <artifactId>parquet-avro</artifactId>
      <version>1.15.2</version>
    </dependency>
    <dependency>
      <groupId>com.esotericsoftware</groupId>
      <artifactId>kryo-shaded</artifactId>
      <version>4.0.2</version>
    </dependency>
    <dependency>
      <groupId>org.objenesis</groupId>
      <artifactId>objenesis</artifactId>
      <version>3.4</version>
    </dependency>

    <!-- Reads scripts. Flink's planner keeps its own copy behind a class loader. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-sql-parser</artifactId>
      <version>2.2.0</version>
      <exclusions>
        <exclusion><groupId>com.google.guava</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.commons</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.flink</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>hudijoin-libraries</finalName>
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
          <artifactSet><excludes><exclude>org.slf4j:*</exclude></excludes></artifactSet>
          <relocations>
            <!-- Hudi needs Kryo 4, and Flink 2 has Kryo 5. -->
            <relocation>
              <pattern>com.esotericsoftware</pattern>
              <shadedPattern>io.hudijoin.shaded.com.esotericsoftware</shadedPattern>
            </relocation>
          </relocations>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
            <!-- Many jars have licence files of these names, and only the first would stay. -->
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>LICENSE</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/LICENSE</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/LICENSE.txt</resource>
            </transformer>
          </transformers>
          <filters>
            <!-- Our jar has classes of these names, and a cluster may load the jars in any order. -->
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>org/apache/flink/cdc/connectors/mysql/debezium/task/MySqlBinlogSplitReadTask.class</exclude>
                <exclude>org/apache/flink/cdc/connectors/mysql/debezium/task/MySqlSnapshotSplitReadTask*.class</exclude>
                <exclude>org/apache/flink/cdc/connectors/mysql/schema/MySqlSchema.class</exclude>
                <exclude>org/apache/flink/cdc/connectors/mysql/source/utils/StatementUtils.class</exclude>
                <exclude>org/apache/hudi/common/table/timeline/TimeGenerators.class</exclude>
                <exclude>io/debezium/connector/base/ChangeEventQueue.class</exclude>
                <exclude>io/debezium/connector/base/ChangeEventQueue$*.class</exclude>
              </excludes>
            </filter>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>META-INF/*.DSA</exclude>
                <exclude>META-INF/*.RSA</exclude>
                <exclude>META-INF/*.SF</exclude>
              </excludes>
            </filter>
            <!-- Calcite's JDBC drivers would be loaded with MySQL's. -->
            <filter>
              <artifact>org.apache.calcite*:*</artifact>
              <excludes><exclude>META-INF/services/**</exclude></excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
