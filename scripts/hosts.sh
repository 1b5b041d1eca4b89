# shellcheck shell=bash
# Hosts in network namespaces, joined by a bridge in a namespace of its own, so
# that nothing reaches the machine's real network. Source this file as root.

net=${MRW_NET:-mrw}
state=${MRW_NET_DIR:-/var/tmp/$net-hosts}
repo=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# network_up builds mrw and makes the bridge.
network_up() {
  mkdir -m 700 "$state" || { echo "take the last network down first" >&2; exit 1; }
  (cd "$repo" && CGO_ENABLED=0 go build -o "$state/bin/mrw" ./cmd/mrw)
  ip netns add "$net-switch"
  ip -n "$net-switch" link add bridge0 up type bridge
}

# add_host NAME [NUMBER] gives the host the address 10.77.0.NUMBER, or else only loopback.
add_host() {
  mkdir "$state/$1"
  ip netns add "$net-$1"
  ip -n "$net-$1" link set lo up
  [[ $# == 1 ]] || connect_host "$1" "$2"
}

connect_host() {
  ip -n "$net-switch" link add name "to-$1" up master bridge0 type veth peer name eth0 netns "$net-$1"
  ip -n "$net-$1" address add "10.77.0.$2/24" dev eth0
  ip -n "$net-$1" link set eth0 up
}

# on HOST COMMAND... runs a command with the host's network and its own home folder.
on() {
  local host=$1
  shift
  ip netns exec "$net-$host" env HOME="$state/$host" PATH="$state/bin:$PATH" \
    MRW_MASTER="$([[ $host == master ]] || echo 10.77.0.1)" MRW_TOKEN="$(cat "$state/master/.mrw/master/token" 2>/dev/null)" "$@"
}

# daemon HOST ARGS... starts mrw in the background, with its log in the host's home.
daemon() {
  local host=$1
  shift
  on "$host" setsid -f mrw "$@" </dev/null >>"$state/$host/mrw.log" 2>&1
}

# await SECONDS COMMAND... repeats a command until it succeeds.
await() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: $*" >&2; return 1; }
    sleep 0.1
  done
}

start_master() {
  daemon master master
  await 20 on master mrw jobs
}

workers_alive() { [[ $(on master mrw workers | grep -c ' alive ') == "$1" ]]; }

# start_worker NUMBER OPTIONS... puts odd numbers in rack r1 and even ones in r2.
start_worker() { daemon "w$1" join 10.77.0.1 --name "w$1" --rack "r$((2 - $1 % 2))" "${@:2}"; }

# cluster_up WORKERS OPTIONS... brings up a master, the workers and a client.
cluster_up() {
  local number
  (($1 >= 1 && $1 <= 240)) || { echo "from 1 to 240 workers" >&2; return 2; }
  network_up
  add_host master 1
  add_host client 2
  start_master
  for ((number = 1; number <= $1; number++)); do
    add_host "w$number" $((10 + number))
    start_worker "$number" "${@:2}"
  done
  await 60 workers_alive "$1"
}

# stop_host HOST kills what runs in the host's namespace, as a power cut would.
stop_host() { ip netns pids "$net-$1" | xargs -r kill -KILL 2>/dev/null || true; }

network_down() {
  [[ -x $state/bin/mrw ]] || return 0
  local home host
  for home in "$state"/*/ switch; do
    host=$(basename "$home")
    if [[ -e /run/netns/$net-$host ]]; then
      stop_host "$host"
      ip netns delete "$net-$host"
    fi
  done
  rm -rf "$state"
}
