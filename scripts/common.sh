# The start of every script here: strict mode, the repository as working folder, the tools on PATH.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
. scripts/env

have() { command -v "$1" >/dev/null 2>&1; }

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Waits until no other script holds the file $1, then holds it until this one ends.
# Where there is no flock, as on macOS, scripts must be run one at a time.
lock() {
  mkdir -p "$(dirname "$1")"
  exec 9>"$1"
  if have flock; then flock 9; fi
}
