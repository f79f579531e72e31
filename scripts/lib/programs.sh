# shellcheck shell=bash
# Finds the programs that the demo, the tests and the benchmarks run, and installs missing ones.
#
# `need postgres redis` exports TEST_POSTGRES and TEST_REDIS_SERVER, which the test kit reads. A
# variable that is set already wins. micromamba and apt install into one private folder, so they
# need no sudo and start no system service. The one exception is Node from apt.

if [ "$(id -u)" = 0 ]; then
  # Not under /root: PostgreSQL refuses to run as root, so another user must be able to read it.
  tools=${TEST_TOOLS:-/opt/unstale-tools}
else
  tools=${TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/unstale-tools}
fi

fail() {
  echo "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Runs a noisy command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

need_maven() {
  has mvn || fail "Maven is not on PATH. Install Maven 3.8 or later, and a JDK from 17 on."
}

need() {
  local name
  for name in "$@"; do
    case $name in
      #                   variable           program       least  conda-forge   Debian         Homebrew
      postgres) provide   TEST_POSTGRES      postgres      13     postgresql    postgresql     postgresql@17 ;;
      redis) provide      TEST_REDIS_SERVER  redis-server  7      redis-server  redis-server   redis ;;
      pgbouncer) provide  TEST_PGBOUNCER     pgbouncer     1      ""            pgbouncer      pgbouncer ;;
      prometheus) provide TEST_PROMETHEUS    prometheus    2      ""            prometheus     prometheus ;;
      promtool) provide   TEST_PROMTOOL      promtool      2      ""            prometheus     prometheus ;;
      node) provide       TEST_NODE          node          18     nodejs        nodejs         node ;;
      shellcheck) provide TEST_SHELLCHECK    shellcheck    0      shellcheck    shellcheck     shellcheck ;;
      *) fail "scripts/lib/programs.sh does not know $name" ;;
    esac
  done
}

provide() {
  local variable=$1 program=$2 least=$3 conda=$4 debian=$5 brew=$6 path
  path=${!variable:-$(locate "$program" "$least")}
  if [ -z "$path" ] && [ -n "$conda" ] && has micromamba && conda_install "$conda"; then
    path=$(locate "$program" "$least")
  fi
  if [ -z "$path" ] && has apt-get && apt_provide "$debian"; then
    path=$(locate "$program" "$least")
  fi
  if [ -z "$path" ] && has brew; then
    echo "Installing $brew with Homebrew" >&2
    brew install --quiet "$brew" && path=$(locate "$program" "$least")
  fi
  [ -n "$path" ] ||
    fail "Found no $program (version $least or later), and micromamba, apt and brew could not" \
      "provide one. Install it, or set $variable to its path."
  export "$variable=$path"
}

# Prints the first copy of a program that runs and is recent enough, or nothing.
locate() {
  local program=$1 least=$2 path major
  for path in "$(command -v "$program")" /usr/sbin/"$program" \
    /usr/lib/postgresql/*/bin/"$program" /usr/pgsql-*/bin/"$program" \
    {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/{.,opt/postgresql*}/bin/"$program" \
    "$tools"/{postgresql,redis-server,nodejs,shellcheck,debian}/bin/"$program"; do
    [ -x "$path" ] || continue
    major=$(version_of "$path" | grep -oE '[0-9]+\.[0-9]+' | sed -n '1s/\..*//p') || continue
    if [ "$major" -ge "$least" ]; then
      echo "$path"
      return
    fi
  done
}

# Asks as the user that the test kit will run the program as.
version_of() {
  case $(id -u):$1 in
    0:*/postgres | 0:*/pgbouncer)
      (cd / && setpriv --reuid=65534 --regid=65534 --clear-groups "$1" --version 2>/dev/null) ;;
    *) "$1" --version 2>/dev/null ;;
  esac
}

# Installs a package such as valkey-server or postgresql=13 into $tools/valkey-server or
# $tools/postgresql-13, or brings it up to date.
conda_install() {
  echo "Installing $1 from conda-forge into $tools" >&2
  (umask 022 && quietly micromamba create --yes --override-channels --channel conda-forge \
    --prefix "$tools/${1/=/-}" "$1")
}

apt_provide() {
  if [ "$1" != nodejs ]; then
    apt_unpack "$1"
    return
  fi
  # Debian's Node runs only from its usual place.
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing $1 on this machine with apt, as root" >&2
  quietly "${as_root[@]}" apt-get update &&
    quietly "${as_root[@]}" apt-get install --yes --no-install-recommends nodejs npm
}

# Unpacks a Debian or Ubuntu package and the dependencies that this machine lacks, and puts a
# launcher for each program into $tools/debian/bin.
apt_unpack() (
  root=$tools/debian
  apt=(apt-get --yes -o Debug::NoLocking=1 -o Dir::State::Lists="$root/apt/lists"
    -o Dir::Cache="$root/apt")
  # The server's binary is in redis-tools, which may be installed without it.
  [ "$1" != redis-server ] || set -- "$1" redis-tools
  echo "Unpacking $* from apt into $root" >&2
  umask 022
  shopt -s nullglob
  mkdir -p "$root"/apt/{lists,archives}/partial "$root/bin" &&
    quietly "${apt[@]}" update &&
    quietly "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@" || exit
  for package in "$root"/apt/archives/*.deb; do
    dpkg-deb --extract "$package" "$root" && rm "$package" || exit
  done
  libraries=$(printf %s: "$root"/{,usr/}lib/*-linux-gnu*)$root/usr/lib
  programs=("$root"/usr/{bin,sbin}/*)
  for folder in "$root"/usr/lib/postgresql/*/bin; do
    # The machine's own folder holds psql and pg_dump, if it has the client alone.
    programs+=("${folder#"$root"}"/* "$folder"/*)
  done
  for program in "${programs[@]}"; do
    printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$libraries" "$program" \
      >"$root/bin/${program##*/}"
  done
  chmod -R 755 "$root/bin"
)
