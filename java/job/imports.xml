<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
  "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Who may import what. A package imports only packages that stand above it in this file. -->
<import-control pkg="io.hudijoin" strategyOnMismatch="allowed">
  <allow pkg="io.hudijoin.error"/>
  <disallow pkg="io.hudijoin"/>
  <disallow pkg="org.apache.hudi"/>

  <subpackage name="storage">
    <allow pkg="io.hudijoin.(storage)" regex="true"/>
    <subpackage name="fencing">
      <file name="Lease"><allow class="io.hudijoin.codec.Json"/></file>
    </subpackage>
  </subpackage>
  <subpackage name="codec">
    <allow pkg="io.hudijoin.(storage|codec)" regex="true"/>
  </subpackage>
  <subpackage name="cut">
    <allow pkg="io.hudijoin.(codec|storage|cut)" regex="true"/>
  </subpackage>
  <subpackage name="row">
    <allow pkg="io.hudijoin.(row)" regex="true"/>
  </subpackage>
  <subpackage name="description">
    <allow pkg="io.hudijoin.(codec|description)" regex="true"/>
  </subpackage>
  <subpackage name="expression">
    <allow pkg="io.hudijoin.(row|expression)" regex="true"/>
  </subpackage>
  <subpackage name="hudi">
    <allow pkg="io.hudijoin.(codec|cut|row|storage|hudi)" regex="true"/>
    <allow pkg="org.apache.hudi"/>
  </subpackage>
  <subpackage name="catalog">
    <allow pkg="io.hudijoin.(description|hudi.sync|storage|catalog)" regex="true"/>
    <file name="HiveClient"><allow pkg="io.hudijoin.shaded"/></file>
  </subpackage>
  <subpackage name="plan">
    <allow pkg="io.hudijoin.(codec|description|expression|hudi|row|plan)" regex="true"/>
  </subpackage>
  <subpackage name="progress">
    <allow pkg="io.hudijoin.(codec|cut|storage|progress)" regex="true"/>
  </subpackage>
  <subpackage name="operator">
    <allow pkg="io.hudijoin.(codec|progress|row|operator)" regex="true"/>
    <subpackage name="rules"><disallow pkg="org.apache.flink"/></subpackage>
  </subpackage>
  <subpackage name="aggregate">
    <allow pkg="io.hudijoin.(codec|operator.rules|aggregate)" regex="true"/>
    <disallow pkg="org.apache.flink"/>
  </subpackage>
  <subpackage name="join">
    <allow pkg="io.hudijoin.(aggregate|codec|expression|operator|plan|progress|row|storage|join)" regex="true"/>
    <!-- The rules of the join know nothing of Flink. -->
    <disallow pkg="org.apache.flink"/>
    <subpackage name="flink"><allow pkg="org.apache.flink"/></subpackage>
  </subpackage>
  <subpackage name="sink">
    <allow pkg="io.hudijoin.(codec|cut|hudi|operator|progress|row|storage|sink)" regex="true"/>
  </subpackage>
  <subpackage name="source">
    <allow pkg="io.hudijoin.(codec|cut|description|expression|hudi|plan|progress|row|storage)" regex="true"/>
    <allow class="io.hudijoin.operator.OneInputOperator"/>
    <!-- The kinds of source do not know each other, and only Sources knows them. -->
    <allow class="io\.hudijoin\.source\.[A-Z].*" regex="true"/>
    <file name="Sources"><allow pkg="io.hudijoin.source"/></file>
    <subpackage name="hudi"><allow pkg="io.hudijoin.source.hudi"/></subpackage>
    <subpackage name="mysql"><allow pkg="io.hudijoin.source.mysql"/></subpackage>
    <subpackage name="kafka">
      <allow pkg="io.hudijoin.source.kafka"/>
      <!-- Change logs hold MySQL's statements. -->
      <allow class="io.hudijoin.source.mysql.statement.Tokens"/>
    </subpackage>
  </subpackage>
  <subpackage name="sql">
    <allow pkg="io.hudijoin.(codec|description|expression|hudi|sql)" regex="true"/>
  </subpackage>

  <!-- These put the parts together. They see a source only through its interface. -->
  <subpackage name="deployment">
    <disallow pkg="io.hudijoin.(status|verify|topology|runtime|gateway|run)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
    <file name="UnmarkedZeroDates">
      <allow class="io.hudijoin.source.mysql.server.MySqlReader"/>
    </file>
  </subpackage>
  <subpackage name="status">
    <disallow pkg="io.hudijoin.(verify|topology|runtime|gateway|run)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
  <subpackage name="verify">
    <allow class="io.hudijoin.operator.OneInputOperator"/>
    <!-- It shares no code with the streaming rules, so that it can find their faults. -->
    <disallow pkg="io.hudijoin.(topology|runtime|gateway|run|join|aggregate|operator|sink)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
  <subpackage name="topology">
    <disallow pkg="io.hudijoin.(runtime|gateway|run)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
  <subpackage name="runtime">
    <disallow pkg="io.hudijoin.(gateway|run)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
  <subpackage name="gateway">
    <disallow pkg="io.hudijoin.(run)" regex="true"/>
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
  <subpackage name="run">
    <disallow pkg="io.hudijoin.source.[a-z]+" regex="true"/>
    <allow pkg="io.hudijoin"/>
  </subpackage>
</import-control>
