<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<import-control pkg="io.hudijoin" strategyOnMismatch="allowed">
  <disallow pkg="org.apache.hudi"/>
  <subpackage name="hudi">
    <allow pkg="org.apache.hudi"/>
  </subpackage>
  <subpackage name="join">
    <disallow pkg="org.apache.flink"/>
    <subpackage name="flink">
      <allow pkg="org.apache.flink"/>
    </subpackage>
  </subpackage>
</import-control>
