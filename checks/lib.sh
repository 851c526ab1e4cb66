# shellcheck shell=bash
# What the scripts under checks/ share. Sourcing it gives strict mode, a SCRATCH folder, an
# environment that cannot reach AWS, and a trap that stops whatever `start` started.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${PORTICO_TOOLS:-$ROOT/.tools}
CARGO=${CARGO:-cargo}
TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
SCRATCH=$(mktemp -d)
export ROOT TOOLS SCRATCH

unset AWS_PROFILE AWS_SESSION_TOKEN PORTICO_CONFIG PORTICO_DATA PORTICO_STORE
export AWS_ACCESS_KEY_ID=dummy AWS_SECRET_ACCESS_KEY=dummy AWS_REGION=eu-central-1
export AWS_ENDPOINT_URL=http://127.0.0.1:9 AWS_EC2_METADATA_DISABLED=true SAM_CLI_TELEMETRY=0

step() { printf '\n== %s\n' "$*"; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Tools

apt_install() {
  has apt-get || fail "install $* and run this again"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# use_program COMMAND [DEBIAN_PACKAGE]
use_program() { has "$1" || apt_install "${2:-$1}"; }

has_current_node() {
  has node && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 22 || (major === 22 && minor >= 19) ? 0 : 1)'
}

# Puts Node 22 or later, and the programs of checks/package.json, on PATH.
use_node() {
  local checks=$ROOT/checks
  PATH=$checks/node_modules/.bin:$TOOLS/node/bin:$PATH
  if ! has_current_node; then
    has micromamba || fail "install Node 22.19 or later, or micromamba, and run this again"
    micromamba create --quiet --yes --prefix "$TOOLS/node" --channel conda-forge nodejs=22
    hash -r
  fi
  if ! cmp -s "$checks/package-lock.json" "$checks/node_modules/.installed"; then
    (cd "$checks" && npm ci --no-audit --no-fund --loglevel=error)
    cp "$checks/package-lock.json" "$checks/node_modules/.installed"
  fi
}

# make_venv NAME PACKAGE...: installs the packages in $TOOLS/NAME, unless they are there.
make_venv() {
  local venv=$TOOLS/$1
  shift
  [[ $(cat "$venv/.installed" 2>/dev/null) == "$*" ]] && return
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$venv/.installed"
}

# Puts a Python with the packages of checks/requirements.txt on PATH.
use_python() {
  local packages
  read -r -d '' -a packages <"$ROOT/checks/requirements.txt" || true
  make_venv python "${packages[@]}"
  PATH=$TOOLS/python/bin:$PATH
}

# Sets CHROMIUM to a browser for Playwright's `executablePath`, unless it is set.
use_chromium() {
  if [[ -z ${CHROMIUM:-} ]]; then
    has google-chrome || use_program chromium
    CHROMIUM=$(command -v google-chrome || command -v chromium)
  fi
  export CHROMIUM
}

# Sets PORTICO to a debug build, unless it is set. Building the whole workspace reuses what the
# tests compiled; one package alone would compile its dependencies again with other features.
use_portico() {
  if [[ -z ${PORTICO:-} ]]; then
    (cd "$ROOT" && "$CARGO" build --quiet --locked --workspace --bins)
    PORTICO=$(cd "$ROOT" && cd "$TARGET_DIR" && pwd)/debug/portico
  fi
  export PORTICO
}

# Servers

started=()

# start NAME COMMAND...: runs a server in the background. Its output is in $SCRATCH/NAME.log.
start() {
  local log=$SCRATCH/$1.log
  shift
  : >"$log"
  "$@" >"$log" 2>&1 </dev/null &
  started+=("$!")
}

# await WHAT COMMAND...: repeats the command until it succeeds, while the latest server lives.
await() {
  local what=$1 deadline=$((SECONDS + 120))
  shift
  until "$@" >/dev/null 2>&1; do
    kill -0 "${started[${#started[@]} - 1]}" 2>/dev/null || fail "a server ended before $what"
    ((SECONDS < deadline)) || fail "gave up waiting until $what"
    sleep 0.1
  done
}

await_port() { await "port $1 opened" bash -c ": </dev/tcp/127.0.0.1/$1"; }

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# start_portico NAME [ARGUMENT...]: runs `portico dev` with fresh data and sets URL to its origin.
# Without --config it serves the demo.
start_portico() {
  local name=$1 endpoint='http://127\.0\.0\.1:[0-9]*/mcp'
  shift
  pushd "$SCRATCH" >/dev/null
  start "$name" "$PORTICO" dev --port 0 --data "$SCRATCH/$name.data" "$@"
  popd >/dev/null
  await "portico printed its URL" grep -q "$endpoint" "$SCRATCH/$name.log"
  URL=$(grep -o -m 1 "$endpoint" "$SCRATCH/$name.log" | sed -n '1s|/mcp$||p')
  export URL
}

clean_up() {
  local status=$? pid
  for pid in ${started[@]+"${started[@]}"}; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  if ((status != 0)); then
    tail -v -n 20 "$SCRATCH"/*.log >&2 2>&- || true
  fi
  rm -rf "$SCRATCH"
}
trap clean_up EXIT
