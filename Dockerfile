# Any JDK 17 to 25 with Maven will do for the build, and any glibc system with bash for the runtime.
ARG BUILD_IMAGE=docker.io/library/maven:3-eclipse-temurin-25
ARG RUNTIME_IMAGE=docker.io/library/debian:stable-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dmaven.test.skip -pl src/relay -am package
# A Java runtime of the modules that the jar uses. jdeps cannot see jdk.crypto.ec, which TLS needs.
RUN modules=$(jdeps --print-module-deps --ignore-missing-deps --multi-release 17 \
      src/relay/target/unstale.jar) \
 && jlink --add-modules "$modules,jdk.crypto.ec" --strip-java-debug-attributes \
      --compress=2 --no-header-files --no-man-pages --output /opt/unstale/java
# Classes to archive, besides those that the trial run below loads with no server to talk to.
RUN jar --list --file src/relay/target/unstale.jar | sed -n 's/\.class$//p' \
  | grep -E '^(dev/unstale|org/postgresql|org/flywaydb|com/zaxxer|io/prometheus)/' >/opt/unstale/more
# The class archive below is tied to the jar's time, and layers keep only whole seconds.
RUN cp src/relay/target/unstale.jar /opt/unstale/ && touch -t 200001010000 /opt/unstale/unstale.jar

FROM ${RUNTIME_IMAGE}
COPY --from=build /opt/unstale /opt/unstale
COPY --chmod=755 config/image/ /usr/local/bin/
ENV LANG=C.UTF-8 UNSTALE_HTTP_ADDRESS=0.0.0.0
# Class-data sharing: classes are parsed once, here, and each start maps them into memory.
RUN cd /opt/unstale \
 && java/bin/java -XX:DumpLoadedClassList=classes -jar unstale.jar migrate --sql >/dev/null \
 && cat more >>classes \
 && java/bin/java -Xshare:dump -XX:SharedClassListFile=classes -XX:SharedArchiveFile=unstale.jsa \
      -cp /opt/unstale/unstale.jar >/dev/null \
 && rm classes more
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=15s CMD ["healthcheck"]
ENTRYPOINT ["unstale"]
CMD ["run"]
