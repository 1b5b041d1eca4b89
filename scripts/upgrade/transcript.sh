# shellcheck shell=bash
# shellcheck disable=SC2154 # $records is the caller's
# Functions that run commands, and write a file for each into $records: the command, its exit status, what it printed
# on stdout, and the files that it wrote. Times, IDs and ports are masked. JSON has a line for each value.

count=0 files_before=''

mask() {
  sed -E 's/job[-_][a-z0-9_]{12,}/JOB/g; s/[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]+(Z|[-+][0-9:]{5})?/DATE/g; s/\b1[0-9]{12}\b/DATE/g
    s/\b([0-9]+m)?[0-9.]+(ms|s)\b/TIME/g; s/:[3-6][0-9]{4}\b/:PORT/g; s/[0-9a-f]{16}(-[0-9]+-[0-9]+)/EPOCH\1/g; s/ {2,}/  /g'
}

# flatten gives only the type of the values that differ from run to run, and with an argument of all values.
flatten() {
  jq -r --arg types "${1:-}" 'paths(type | IN("array", "object") | not) as $path | getpath($path) as $value
    | ($path | map(if type == "number" and $types != "" then "" else . end) | join(".")) as $name
    | if $types != "" or ($name | test("(^|\\.)(id|worker_id|seconds|free|binary|version|shuffle_network_bytes|(node_local|rack_local|remote)_maps)$"))
      then "json \($name): \($value | type)" else "json \($name) = \($value | tojson)" end' |
    { grep -Ev '^json (held_back_by|events)\.' || true; } | sort -u
}

files() {
  find . \( -name '*.html' -o -name '*.pprof' -o -name '*.backup' -o -name '*token' -o -name '*.key' \) -print -o -type f -exec cksum {} + | sed 's/^/file /' | sort
}

# transcribe EXPECTED DETAIL COMMAND. The old build must exit as expected, so that no mistake here passes for agreement.
transcribe() {
  local status=0 files_now out=$WORK/stdout
  eval "$3" >"$out" 2>"$WORK/stderr" </dev/null || status=$?
  [[ $build == new || $status == "$1" ]] || echo "$3: exit status $status: $(<"$WORK/stderr")" >>"$WORK/mistakes"
  printf -v count %03d $((10#$count + 1))
  echo "$(<"$WORK/stderr")" >"$records/$count.stderr"
  files_now=$(files)
  {
    printf '%s\nexit %d\n' "$3" "$status"
    if [[ $3 == *--json && -s $out ]]; then
      flatten "$2" <"$out" || echo "not JSON"
    elif [[ -z $2 ]]; then
      cat -v "$out"
    elif [[ -s $out ]]; then
      echo "it prints something"
    fi | mask
    [[ $files_now == "$files_before" ]] || comm -3 <(echo "$files_before") <(echo "$files_now") | sed -E 's/^file/was/; s/^\t//'
  } >"$records/$count"
  files_before=$files_now
}

# try COMMAND... records each line of shell.
try() { for line; do transcribe 0 "" "$line"; done; }

# outline COMMAND... is for measurements and the like. It keeps the fields of JSON, and no other text.
outline() { for line; do transcribe 0 types "$line"; done; }

# refused STATUS COMMAND... is for commands that must fail.
refused() { for line in "${@:2}"; do transcribe "$1" "" "$line"; done; }

# shown PAGE PATTERN prints the commands in the page's code blocks that match, and notes that they have been used.
shown() {
  awk '/^```/ { fence = fence ? "" : $0; next } fence ~ /sh|text/ || sub(/^\$ /, "")' "$OLD_TREE/$1" | grep -E -- "$2" | tee -a "$records/used" |
    sed -E 's/ +# .*//' | grep . || fail "$1 shows no command like $2"
}

# follow FUNCTION PAGE PATTERN [SED] gives those commands to a function above, after any edit.
follow() {
  local lines
  mapfile -t lines < <(shown "$2" "$3" | sed -E "${4:-}")
  ((${#lines[@]})) || exit 1
  "$1" "${lines[@]}"
}

# start NAME COMMAND records that a server has been started.
start() {
  echo "$2" >>"$records/servers"
  serve "$@"
}
