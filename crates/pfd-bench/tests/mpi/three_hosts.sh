#!/bin/bash
# Runs one network on three hosts over TCP, cuts a host off, resumes, and compares with one process.
#
#   sudo crates/pfd-bench/tests/mpi/three_hosts.sh PATH/TO/pfd-bench
#
# The hosts are network namespaces on a bridge that leads nowhere else, and are removed at the end.
# It needs root, iproute2, Open MPI 4, and a pfd-bench with the feature `mpi`.
set -euo pipefail

binary=$(realpath "${1:?give the path of pfd-bench}")
# Open MPI gives a silent host up after about 5 + 5 × 2 seconds, in place of its default of eight minutes.
keepalive="--mca oob_tcp_keepalive_time 5 --mca oob_tcp_keepalive_intvl 2 --mca oob_tcp_keepalive_probes 5"
export PFD_RANK_TIMEOUT=${PFD_RANK_TIMEOUT:-30}
name=pfd$$ subnet=10.77.0 work=$(mktemp -d) made=()
cd "$work"

clean_up() {
    for namespace in "${made[@]}"; do
        ip netns pids "$namespace" | xargs -r kill -KILL || true
        ip netns delete "$namespace"
    done
    rm -rf "$work"
}
trap clean_up EXIT

add_namespace() {
    ip netns add "$1"
    made+=("$1")
    ip -n "$1" link set dev lo up
}

add_namespace "$name-switch"
ip -n "$name-switch" link add name bridge0 up type bridge
for host in 1 2 3; do
    add_namespace "$name-$host"
    ip -n "$name-switch" link add name "port$host" type veth peer name eth0 netns "$name-$host"
    ip -n "$name-switch" link set dev "port$host" master bridge0 up
    ip -n "$name-$host" address add "$subnet.$host/24" dev eth0
    ip -n "$name-$host" link set dev eth0 up
done

# In the place of ssh. Open MPI takes ranks with the same host name for neighbours on one machine.
cat >enter <<END
#!/bin/sh
host=\${1##*.}
shift
exec ip netns exec "$name-\$host" unshare --uts sh -c "hostname host\$host; \$*"
END
chmod +x enter

experiment="run gaussian --set network.topology=torus --set network.agents=10_000 \
    --set problem.dimension=16 --set network.link_failure=0.1 --set algorithm.step=0.0005"

alone() {
    "$binary" $experiment --threads 1 --set "iterations=$1" --out alone >/dev/null 2>&1
}

across() {
    timeout $((PFD_RANK_TIMEOUT + 120)) ./enter 1 mpirun --allow-run-as-root --bind-to none \
        --host "$subnet.1,$subnet.2,$subnet.3" -x PFD_RANK_TIMEOUT --mca plm_rsh_agent "$work/enter" \
        --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include eth0 --mca oob_tcp_if_include eth0 \
        --mca mpi_yield_when_idle 1 $keepalive \
        "$binary" $experiment --set "iterations=$1" --out hosts </dev/null >log 2>&1
}

compare() {
    alone "$1"
    across "$1" || { cat log; exit 1; }
    diff -r --exclude execution.json alone hosts
    echo "After $1 iterations, all $(find hosts -type f ! -name execution.json | wc -l) files are those of one process."
}

saved_iteration() {
    head -qn 1 hosts/checkpoints/*.bin | sed -E 's/.*"checkpoint":\{"iteration":([0-9]+).*/\1/'
}

compare 200
echo "Host 3 has sent $(ip netns exec "$name-3" cat /sys/class/net/eth0/statistics/tx_bytes) bytes."

across 1000000000 &
job=$!
while [ "$(saved_iteration)" = 200 ]; do
    kill -0 $job || { cat log; exit 1; }
    sleep 0.2
done
ip -n "$name-switch" link set dev port3 down
SECONDS=0 status=0
wait $job || status=$?
echo "Host 3 was cut off. mpirun ended $SECONDS s later with status $status, and had printed:"
sed 's/^/    /' log
# 124 is the status of `timeout`: the job hung.
case $status in 0 | 124) exit 1 ;; esac

ip -n "$name-switch" link set dev port3 up
echo "Resuming from iteration $(saved_iteration)."
compare $(($(saved_iteration) + 200))
