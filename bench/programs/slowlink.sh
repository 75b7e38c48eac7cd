#!/bin/bash
# slowlink.sh MS COMMAND... runs a command on 10.213.0.1, whose only link leads to 10.213.0.2 and delays each packet by MS.
# It needs namespaces of its own for the network, mounts and processes, which take all this away at its end.
set -eu
delay=$1
shift
mount -t tmpfs none /run
ip netns add far
for tap in A B; do ip tuntap add $tap mode tap; ip link set $tap mtu 1500 up; done
ip link add wire type veth peer name eth0 netns far
ip link add farside type bridge
for link in wire B; do ip link set $link master farside up; done
ip link set farside up
ip link set lo up
ip address add 10.213.0.1/24 dev A
ip -n far address add 10.213.0.2/24 dev eth0
for link in eth0 lo; do ip -n far link set $link up; done
# With TCP's usual windows, a longer link would also be a narrower one.
for side in "env A" "ip netns exec far env eth0"; do
  ${side% *} ip route replace 10.213.0.0/24 dev "${side##* }" initcwnd 1000 initrwnd 1000 congctl reno
  ${side% *} sysctl -q net.ipv4.tcp_slow_start_after_idle=0 net.ipv4.tcp_{r,w}mem='4096 4194304 8388608'
done
vde_switch --daemon --hub --tap A --sock /run/hub </dev/null >&2
sleep infinity | wirefilter -v /run/hub:tap://B -d "$delay" >&2 &
cat >/run/shell <<'END'
while [ "${1#-}" != "$1" ]; do shift; done
shift
exec ip netns exec far unshare --uts sh -c "hostname far; $*"
END
export OMPI_MCA_plm_rsh_agent="sh /run/shell" OMPI_MCA_btl=tcp,self OMPI_MCA_pml=ob1 OMP_NUM_THREADS=1
export OMPI_MCA_btl_tcp_if_include=10.213.0.0/24 OMPI_MCA_oob_tcp_if_include=10.213.0.0/24
"$@"
