# shellcheck shell=bash
# Source this file first. The script starts again in an empty $WORK, in a network of its own that has only loopback,
# with the addresses 10.0.0.0/24 on it. Its files and processes end with it.

if (($$ != 1)); then exec unshare --map-root-user --net --pid --fork --mount-proc --kill-child "$0" "$@"; fi
here=$(cd "$(dirname "$0")" && pwd)
ip link set lo up
ip address add 10.0.0.1/24 dev lo
mkdir -p "$WORK" && mount -t tmpfs tmpfs "$WORK" && mkdir "$WORK"/{home,logs,files,tmp} && cd "$WORK/files" || exit
export HOME=$WORK/home TMPDIR=$WORK/tmp LC_ALL=C
unset MRW_MASTER MRW_TOKEN MRW_TOKEN_FILE "${!AWS_@}"

fail() {
  tail -n 8 "$WORK"/logs/* >&2 2>/dev/null || true
  echo "FAILED: $*" >&2
  exit 1
}

# await COMMAND... repeats a command until it succeeds, for at most two minutes.
await() {
  local deadline=$((SECONDS + 120))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.3
  done
}

# holds FILTER COMMAND... succeeds if jq's filter is true of what a command prints with --json.
holds() { "${@:2}" --json | jq -e "$1" >/dev/null; }

declare -A pids

# serve NAME COMMAND runs a line of shell in the background, with a new log.
serve() {
  [[ ! -e $WORK/logs/$1 ]] || cat "$WORK/logs/$1" >>"$WORK/logs/$1.earlier"
  : >"$WORK/logs/$1"
  bash -c "exec $2" &>>"$WORK/logs/$1" &
  pids[$1]=$!
}

logged() { grep -Eq -- "$2" "$WORK/logs/$1"; }

# stop SIGNAL NAME... signals them all, and waits for them. It leaves the last one's exit status in $status.
stop() {
  local name
  for name in "${@:2}"; do kill "-$1" "${pids[$name]}" || true; done
  for name in "${@:2}"; do
    status=0
    wait "${pids[$name]}" || status=$?
  done
} 2>/dev/null

# examples writes the inputs of the example in each job's help in 0.1.0, and prints the example's arguments.
# The paths in them start with $1, and the outputs are named after the jobs, in $2.
examples() {
  local job
  for job in $("$BUILDS/old/mrw" list | awk '/^  / && !/terasort|teravalidate/ || /^  teragen/ { print $1 }'); do # the help does not show their rows whole
    mkdir -p "examples/$job"
    "$BUILDS/old/mrw" run "$job" --help | awk -v dir="examples/$job/" -v prefix="$1" -v out="$2/$job" '
      /^   Example: / { words = split(substr($0, 13), word, " ") }
      /^   [^ ]/ { file = words && /^   [A-Z]+:$/ ? substr($1, 1, length($1) - 1) : "" }
      file && /^       / { gsub(/ ⇥ /, "\t"); print substr($0, 8) >(dir file); input[file] }
      END {
        for (i = 1; i <= words; i++) printf "%s%s", word[i] == "OUT" ? out : word[i] in input ? prefix dir word[i] : word[i], i < words ? " " : "\n"
      }'
  done
}
