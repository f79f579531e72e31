<configuration>
  <!-- Standard output is the report. -->
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- It logs every command that fails in an outage. -->
  <logger name="com.alicp.jetcache" level="OFF"/>
  <root level="ERROR">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
