# shellcheck shell=bash
# A cluster of three masters, m1 to m3, and three workers, w1 to w3, whose nodes can each run either build.

masters=(m1 m2 m3) workers=(w1 w2 w3)
export MRW_MASTER=10.0.0.1,10.0.0.2,10.0.0.3 MRW_TOKEN_FILE=$WORK/token

old() { "$BUILDS/old/mrw" "$@"; }
new() { "$BUILDS/new/mrw" "$@"; }

# quietly COMMAND... shows a command's progress only if it fails.
quietly() { "$@" 2>"$WORK/logs/command" || fail "$*"; }

# launch BUILD NODE [OPTIONS] starts a node, under the command in $WRAPPER if that is set.
launch() {
  case $2 in
    m*) serve "$2" "${WRAPPER:-} $BUILDS/$1/mrw master --dir $WORK/$2 --listen 10.0.0.${2#m}:7070 ${3:-}" ;;
    w*) serve "$2" "${WRAPPER:-} $BUILDS/$1/mrw join 10.0.0.1 --dir $WORK/$2 --listen 10.0.0.1${2#w}:7071 --name $2 --rack r${2#w} --slots 2 --memory 256MiB" ;;
  esac
}

launch_all() {
  local node
  for node in "${@:2}"; do launch "$1" "$node"; done
}

await_masters() { await holds "map(select(.state | IN(\"leader\", \"follower\"))) | length == $2" "$1" masters; }
await_workers() { await holds 'map(select(.state == "alive")) | length == 3' "$1" workers; }

found_cluster() {
  MRW_TOKEN_FILE='' launch old m1
  await cp "$WORK/m1/token" "$WORK/token"
  await_masters old 1
  launch old m2 '--join 10.0.0.1' && await_masters old 2
  launch old m3 '--join 10.0.0.1' && await_masters old 3
  launch_all old "${workers[@]}" && await_workers old
}

# add_files FOLDER stores files of every shape, and keeps a copy of them in ./expected.
add_files() {
  local here=expected/$1 name
  mkdir -p "$here/"{empty-folder,deep/er}
  seq 100000 >"$here/blocks"
  seq 1000 | head -c 2048 >"$here/deep/er/two-whole-blocks"
  : >"$here/empty"
  for name in 'a b' '*?[x]{y}' '%20' -dash .dot _under 'naïve 日本' $'not\xffutf8' $'new\nline' "$(printf 'n%.0s' {1..255})"; do echo "$name" >"$here/deep/$name"; done
  quietly old fs put "$here" "/data/$1" --block-size 128KiB
  quietly old fs put "$here/deep/er/two-whole-blocks" "/data/$1/deep/er/" --block-size 1KiB --replicas 1 --overwrite
  quietly old fs setrep 2 "/data/$1/blocks"
  quietly old fs mkdir "/data/$1/empty-folder"
  echo gone | quietly old fs put - "/data/$1/removed" && quietly old fs rm "/data/$1/removed"
  mv "$here/empty" "$here/renamed" && quietly old fs mv "/data/$1/empty" "/data/$1/renamed"
}

# add_history FOLDER runs a job that succeeds, one that fails and one that is killed.
add_history() {
  quietly old submit wordcount "mrw:///data/$1/blocks" "mrw:///data/$1/counts" --reducers 2 --queue nightly --priority high
  quietly old fs get "/data/$1/counts" "expected/$1/counts"
  ! old submit streaming -input "mrw:///data/$1/deep/-dash" -output mrw:///failed -mapper 'sh -c "echo it broke >&2; exit 3"' 2>/dev/null || fail "a job did not fail"
  quietly old kill "$(quietly old submit streaming -input "mrw:///data/$1/blocks" -output mrw:///killed -mapper 'sleep 600' --detach)" >/dev/null
}

# fill_cluster leaves each master with a snapshot, which one takes as it stops, and with entries after it.
fill_cluster() {
  local node
  found_cluster
  quietly old fs mkdir /data
  add_files before && add_history before
  stop TERM "${masters[@]}"
  for node in "${masters[@]}"; do compgen -G "$WORK/$node/snapshots/*/state.bin" >/dev/null || fail "$node has no snapshot"; done
  launch_all old "${masters[@]}" && await_masters old 3 && await_workers old
  add_files after && add_history after
  await holds 'all(.[]; .state | IN("waiting", "running") | not)' old jobs
  mapfile -t history < <(old jobs --json | jq -r '.[].id')
  describe old >described
}

# describe BUILD prints a line for each value that the cluster shows of the files, the history and the workers.
describe() {
  local job
  {
    "$1" fs ls -r /data --json
    "$1" workers --json | jq 'map({name, id, rack})'
    for job in "${history[@]}"; do "$1" status "$job" --json || true; done
    for job in "${history[@]}"; do "$1" status "$job" --attempts --json || true; done
  } 2>/dev/null | jq -sr 'paths(type | IN("array", "object") | not) as $path | "\($path | join(".")) = \(getpath($path) | tojson)"' | sort
}

# check_whole BUILD
check_whole() {
  local lost
  await_workers "$1"
  await holds '.missing_blocks + .under_replicated_blocks + .corrupt_replicas + .foreign_blocks == 0' "$1" fs fsck /data
  rm -rf got && quietly "$1" fs get /data got
  diff -r expected got || fail "the files differ"
  lost=$(comm -23 described <(describe "$1"))
  [[ -z $lost ]] || fail "this is no longer shown: $lost"
  "$1" logs "${history[1]}" | grep 'it broke' >/dev/null || fail "the failed job's log is gone"
  quietly "$1" submit wordcount mrw:///data/before/blocks again --reducers 2 --overwrite
  diff -r expected/before/counts again || fail "a new job's output differs"
}
