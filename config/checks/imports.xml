<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!--
  Who may import whom, in main source. The innermost rule that matches decides.

    spring > client > protocol < relay
    in the relay: cli > daemon > postgres, redis > model, with config and monitor at the side
-->
<import-control pkg="dev.unstale">
  <disallow pkg="dev.unstale"/>
  <allow pkg=".*" regex="true"/>

  <subpackage name="testkit">
    <allow pkg="dev.unstale.testkit"/>
  </subpackage>
  <subpackage name="protocol">
    <allow pkg="dev.unstale.protocol"/>
    <disallow pkg="javax?\.sql" regex="true"/>
  </subpackage>
  <subpackage name="client">
    <allow pkg="dev\.unstale\.(client|protocol)" regex="true"/>
  </subpackage>
  <subpackage name="spring">
    <allow pkg="dev\.unstale\.(spring|client|protocol)" regex="true"/>
  </subpackage>
  <subpackage name="(bench|chaos|demo)" regex="true">
    <allow pkg="dev.unstale"/>
  </subpackage>

  <subpackage name="relay">
    <allow pkg="dev.unstale.protocol"/>
    <allow pkg="dev.unstale.relay.model"/>
    <allow class="java.sql.SQLException"/>
    <disallow pkg="(javax?\.sql|org\.postgresql|com\.zaxxer|org\.flywaydb)" regex="true"/>
    <disallow pkg="redis.clients"/>

    <subpackage name="cli">
      <allow pkg="dev.unstale.relay"/>
    </subpackage>
    <subpackage name="daemon">
      <allow pkg="dev\.unstale\.relay\.(daemon|postgres|redis|config|monitor)" regex="true"/>
    </subpackage>
    <subpackage name="postgres">
      <allow pkg="dev\.unstale\.relay\.(postgres|config)" regex="true"/>
      <allow pkg="(javax?\.sql|org\.postgresql|com\.zaxxer|org\.flywaydb)" regex="true"/>
    </subpackage>
    <subpackage name="redis">
      <allow pkg="dev\.unstale\.relay\.(redis|config)" regex="true"/>
      <allow pkg="redis.clients"/>
    </subpackage>
    <subpackage name="monitor">
      <allow pkg="dev\.unstale\.relay\.(monitor|config)" regex="true"/>
    </subpackage>
    <subpackage name="config">
      <allow pkg="dev.unstale.relay.config"/>
      <allow class="org.postgresql.PGProperty"/>
    </subpackage>
  </subpackage>
</import-control>
