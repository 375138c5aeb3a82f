<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Who may import what. Sources, join and sink meet only in the package run. -->
<import-control pkg="io.hudijoin" strategyOnMismatch="allowed">
  <disallow pkg="org.apache.hudi"/>
  <disallow pkg="io.hudijoin.(join|kafka|mysql|run|sink|source)" regex="true"/>

  <subpackage name="hudi">
    <allow pkg="org.apache.hudi"/>
  </subpackage>
  <subpackage name="join">
    <allow pkg="io.hudijoin.join"/>
    <disallow pkg="org.apache.flink"/>
    <subpackage name="flink">
      <allow pkg="org.apache.flink"/>
    </subpackage>
  </subpackage>
  <subpackage name="kafka">
    <allow pkg="io.hudijoin.kafka"/>
    <allow class="io.hudijoin.mysql.sql.Tokens"/>
  </subpackage>
  <subpackage name="mysql">
    <allow pkg="io.hudijoin.mysql"/>
  </subpackage>
  <subpackage name="verify">
    <allow class="io.hudijoin.mysql.(BinlogPosition|Login|Usage)" regex="true"/>
    <allow class="io.hudijoin.kafka.Replay"/>
  </subpackage>
  <subpackage name="run">
    <allow pkg="io.hudijoin"/>
  </subpackage>
</import-control>
