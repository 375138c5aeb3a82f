<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.hudijoin</groupId>
  <artifactId>hudijoin-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <modules>
    <module>java/libraries</module>
    <module>java/s3</module>
    <module>java/hive</module>
    <module>java/job</module>
  </modules>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- Must equal the version of apache-flink-libraries in pyproject.toml. -->
    <flink.version>2.2.1</flink.version>
    <hudi.version>1.2.1</hudi.version>
    <aws.version>2.59.7</aws.version>
    <!--
      At least 3.4.3. Before it (HADOOP-19712), closing a file runs parallel streams. Java 17's common
      pool has been seen to lose a queue's lock under them, and compactions then spin without end.
    -->
    <hadoop.version>3.4.3</hadoop.version>
  </properties>

  <!-- Hudi's parent POM names three more repositories. Central has all we need, so they are off. -->
  <repositories>
    <repository>
      <id>confluent</id>
      <url>file:///unused</url>
      <releases><enabled>false</enabled></releases>
      <snapshots><enabled>false</enabled></snapshots>
    </repository>
    <repository>
      <id>jitpack.io</id>
      <url>file:///unused</url>
      <releases><enabled>false</enabled></releases>
      <snapshots><enabled>false</enabled></snapshots>
    </repository>
    <repository>
      <id>cloudera-repo-releases</id>
      <url>file:///unused</url>
      <releases><enabled>false</enabled></releases>
      <snapshots><enabled>false</enabled></snapshots>
    </repository>
  </repositories>

  <build>
    <pluginManagement>
      <plugins>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
        <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
        <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
        <plugin><artifactId>maven-shade-plugin</artifactId><version>3.6.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version></plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
