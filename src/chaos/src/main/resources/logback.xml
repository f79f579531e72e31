<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%date{HH:mm:ss.SSS} %level %logger{0} %msg%n%ex{2}</pattern>
    </encoder>
  </appender>
  <!-- The pool would report every connection that a crash breaks. -->
  <logger name="com.zaxxer" level="OFF"/>
  <root level="INFO">
    <appender-ref ref="console"/>
  </root>
</configuration>
