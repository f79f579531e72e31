# shellcheck shell=bash
# Runs a module that starts the relay and its servers. Needs programs.sh.

# Takes a folder of src/, its main class, an optional --no-build, and the class's arguments.
run_module() {
  local module=src/$1 main=$2 profile=()
  [ "$1" != bench ] || profile=(-Pbench)
  shift 2
  need postgres redis
  if [ "${1:-}" = --no-build ]; then
    shift
  else
    need_maven
    quietly mvn --batch-mode --quiet ${profile[@]+"${profile[@]}"} -DskipTests \
      -pl "src/relay,$module" -am package
  fi
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" \
    -cp "$module/target/classes:$(<"$module/target/classpath")" "$main" "$@"
}
