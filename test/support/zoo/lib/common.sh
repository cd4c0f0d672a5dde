# Sourced by every shape. Usage of a shape: sh SHAPE.sh DIR [STAY_SECONDS]
set -eu
DIR=$(cd "${1:?usage: $0 DIR [STAY_SECONDS]}" && pwd)
STAY=${2:-50}
LIB=$(cd "$(dirname "$0")/lib" && pwd)
echo $$ >>"$DIR/pids"

# need PROGRAM...: exit 77 (skip) unless all are installed.
need() {
  for program; do
    command -v "$program" >/dev/null || { echo "skip: no $program" >&2; exit 77; }
  done
}

# await COMMAND...: retry until it succeeds, 600 times at most.
await() {
  tries=0
  until "$@"; do
    [ $((tries += 1)) -lt 600 ] || { echo "gave up waiting for: $*" >&2; exit 1; }
    sleep 0.05
  done
}

listed() { [ "$(wc -l <"$DIR/pids")" -ge "$1" ]; }

# ready N: once N pids are listed, touch DIR/ready, stay a while and exit 0.
ready() {
  await listed "$1"
  : >"$DIR/ready"
  exec sleep "$STAY"
}
