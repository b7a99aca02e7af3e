# shellcheck shell=bash disable=SC2154 # see settings.sh
# The hosts, their routes and their name resolution. Every setting here belongs to one namespace.

add_namespace() {
  ip netns add "lab-$1"
  ip netns exec "lab-$1" sysctl -qw net.ipv6.conf.{all,default}.{accept_dad,disable_ipv6}=0 \
    net.ipv4.conf.{all,default}.{send_redirects,rp_filter}=0 net.ipv4.ip_forward="$2" net.ipv6.conf.all.forwarding="$2"
  ip -n "lab-$1" link set lo up
}

# add_addresses HOST DEVICE NUMBER
add_addresses() {
  ip -n "lab-$1" address add "$link4$3/24" dev "$2"
  ip -n "lab-$1" address add "$link6$3/64" dev "$2" nodad
}

# add_host NAME NUMBER FORWARDS
add_host() {
  add_namespace "$1" "$3"
  ip -n lab-ctl link add "$1" type veth peer name eth0 netns "lab-$1"
  ip -n lab-ctl link set "$1" master br0 up
  ip -n "lab-$1" link set eth0 up
  add_addresses "$1" eth0 "$2"
}

# route HOST IPV4_RANGE,IPV6_RANGE NUMBER: reach both ranges through the host with that number.
route() {
  ip -n "lab-$1" -4 route add "${2%,*}" via "$link4$3"
  ip -n "lab-$1" -6 route add "${2#*,}" via "$link6$3"
}

# Tests add public names to $dir/hosts. Pods see them through CoreDNS, and the outside host knows no others.
write_name_files() {
  mkdir -p "$dir"/etc/{ctl,outside}
  printf '%s\n' "127.0.0.1 localhost" "127.0.1.1 $HOSTNAME" >"$dir/hosts"
  ln "$dir/hosts" "$dir/etc/ctl/"
  ln "$dir/hosts" "$dir/etc/outside/"
  printf '%s\n' "nameserver $api" "search svc.cluster.local cluster.local" "options ndots:4" >"$dir/etc/ctl/resolv.conf"
  printf '%s\n' "passwd: files" "group: files" "hosts: files dns" >"$dir/etc/ctl/nsswitch.conf"
  printf '%s\n' "passwd: files" "group: files" "hosts: files" >"$dir/etc/outside/nsswitch.conf"
}

start_network() {
  local n peer
  write_name_files
  add_namespace ctl 0
  ip -n lab-ctl link add br0 address 02:77:00:00:00:01 type bridge mcast_snooping 0
  ip -n lab-ctl link set br0 up
  add_addresses ctl br0 1
  ip -n lab-ctl address add "$gateway_address/24" dev br0
  for n in "${nodes[@]}"; do
    add_host "node$n" "1$n" 1
    ip -n "lab-node$n" address add "${link4}2$n/24" dev eth0
    route "node$n" default,default 1 # ends there: the control host does not forward
    # A client that dials a balancer address before it works is told so at once, and can try again.
    ip -n "lab-node$n" -4 route add unreachable "${balancer_cidrs%,*}"
    ip -n "lab-node$n" -6 route add unreachable "${balancer_cidrs#*,}"
    route ctl "$(pods4 "$n"),$(pods6 "$n")" "1$n"
    for peer in "${nodes[@]}"; do
      ((peer == n)) || route "node$n" "$(pods4 "$peer"),$(pods6 "$peer")" "1$peer"
    done
  done
  route ctl "$service_cidrs" 11
  route ctl "$balancer_cidrs" 11
  add_host outside "$outside_host" 0
  route outside "$balancer_cidrs" 11
}
