<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job and bug patterns are Error Prone's. These rules keep the shape. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>

  <module name="FileLength">
    <property name="max" value="400"/>
  </module>
  <module name="JavadocPackage"/>
  <module name="SuppressionSingleFilter">
    <property name="checks" value="JavadocPackage|ImportControl"/>
    <property name="files" value="[\\/]src[\\/]test[\\/]java[\\/]"/>
  </module>

  <module name="TreeWalker">
    <module name="ImportControl">
      <property name="file" value="${config_loc}/imports.xml"/>
    </module>
    <module name="AvoidStarImport"/>
    <!-- A name written out in full would get past ImportControl. -->
    <module name="RegexpSinglelineJava">
      <property name="format" value="^(?!import |package )[^&quot;]*\b(dev\.unstale|redis\.clients|java\.sql)\.[a-z.]*[A-Z]"/>
      <property name="ignoreComments" value="true"/>
      <property name="message" value="Import this type, so that the import rules see it."/>
    </module>
    <module name="IllegalImport">
      <property name="illegalClasses" value="org.junit.jupiter.api.Disabled, org.junit.jupiter.api.Assumptions"/>
      <message key="import.illegal" value="Tests are never skipped: {0}"/>
    </module>

    <module name="MethodLength">
      <property name="max" value="60"/>
      <property name="countEmpty" value="false"/>
    </module>
    <module name="CyclomaticComplexity">
      <property name="max" value="15"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="TypeName">
      <property name="format" value="^[A-Z][A-Za-z0-9]*(?&lt;!Util|Utils|Helper|Impl)$"/>
      <message key="name.invalidPattern" value="Name ''{0}'' after the one job that it does."/>
    </module>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="OneTopLevelClass"/>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME)\b"/>
    </module>
  </module>
</module>
