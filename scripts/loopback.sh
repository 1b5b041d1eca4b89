# shellcheck shell=bash
# Source this file for a fresh build of mrw, and a cluster on loopback that ends with the script.
# MRW_BINARY names a build to use instead.

dir=$(mktemp -d "${TMPDIR:-/var/tmp}/mrw-check-XXXXXX")
workers=()
trap 'kill "${master:-}" "${workers[@]}" 2>/dev/null || true; wait; rm -rf "$dir"' EXIT
if [[ ${MRW_BINARY:-} ]]; then
  cp "$MRW_BINARY" "$dir/mrw"
else
  (cd "$(dirname "${BASH_SOURCE[0]}")/.." && CGO_ENABLED=0 go build -o "$dir/mrw" ./cmd/mrw)
fi
export HOME=$dir PATH=$dir:$PATH
unset MRW_MASTER MRW_TOKEN MRW_TOKEN_FILE

# await COMMAND... repeats a command until it succeeds, for at most a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2; return 1; }
    sleep 0.02
  done
}

master_address() { cat "$dir/.mrw/master/address" 2>/dev/null || echo 127.0.0.1:0; }

# start_master OPTIONS...
# shellcheck disable=SC2120
start_master() {
  mrw master --listen "$(master_address)" "$@" &>>"$dir/master.log" &
  master=$!
  await mrw jobs
}

all_joined() { (($(mrw workers | grep -c ' alive ') == ${#workers[@]})); }

# start_worker OPTIONS...
# shellcheck disable=SC2120
start_worker() {
  mrw join "$(master_address)" "$@" &>>"$dir/workers.log" &
  workers+=($!)
  await all_joined
}

# seconds COMMAND... prints how long a command takes, and leaves its output in $dir/log.
seconds() {
  local start=$EPOCHREALTIME
  "$@" &>"$dir/log" || { cat "$dir/log" >&2; exit 1; }
  awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $start }"
}
