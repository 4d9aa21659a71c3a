#!/bin/bash
# sweep --slurm against a one-node Slurm of its own, which listens on loopback and is stopped at the end.
source "$(dirname "$0")/../support/e2e.sh"
source "$REPOSITORY/tests/support/traces.sh"
PATH=$PATH:/usr/sbin
needs sbatch slurmctld slurmd munged mungekey

export SLURM_CONF=$SCRATCH/slurm.conf XDG_CACHE_HOME=$SCRATCH/cache
read -r controller_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in sockets))')
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$SCRATCH/munge.sock
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
SlurmctldPidFile=$SCRATCH/slurmctld.pid
SlurmdPidFile=$SCRATCH/slurmd.pid
StateSaveLocation=$SCRATCH/controller
SlurmdSpoolDir=$SCRATCH/node
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=n1 Default=YES
END

daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$SCRATCH"' EXIT
mkdir controller node
mungekey -c -k munge.key
munged --foreground --force --key-file="$SCRATCH/munge.key" --socket="$SCRATCH/munge.sock" \
    --pid-file="$SCRATCH/munged.pid" --seed-file="$SCRATCH/munged.seed" &>munged.log &
daemons+=($!)
sleep 1
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D -N n1 &>slurmd.log &
daemons+=($!)
for _ in {1..60}; do
    [[ $(sinfo -h -o %t 2>/dev/null) == idle ]] && break
    sleep 1
done
[[ $(sinfo -h -o %t) == idle ]] || fail "Slurm did not start: $(tail ./*.log)"

# shellcheck disable=SC2016 # it must reach the tasks as it is
trace='it'\''s 100% $(touch pwned).wct'
copy_trace "$trace" copy 200 128
sweep=(sweep "$trace" --arch 't4,Tesla V100' --vary 'dram.bandwidth=50 GB/s..200 GB/s:3' --vary 'l2.slices=32,64' --json)
succeeds warpclock "${sweep[@]}"
mv stdout local.json
succeeds warpclock "${sweep[@]}" --slurm --tasks 3
cmp stdout local.json
[[ ! -e pwned ]] || fail "a file's name was run as a command"

# Half the tasks never run. Their points are reported, and the same command makes up for them.
exits 1 warpclock "${sweep[@]}" --slurm --tasks 2 --state '50%a done' --sbatch=--array=1
contains stderr 'did not finish 6 of 12 points'
json_holds '[.results[] | select(.error)] | length == 6'
[[ -f '50%a done/task-1.log' ]] || fail "the task's log is missing"
succeeds warpclock "${sweep[@]}" --slurm --tasks 2 --state '50%a done'
contains stderr 'waiting for 6 points'
cmp stdout local.json

operator=(sweep gemm m=512 n=512 k=512 --model --arch t4 --sensitivity --csv)
succeeds warpclock "${operator[@]}"
mv stdout local.csv
succeeds warpclock "${operator[@]}" --slurm --tasks 2 --state 'back\slash %a'
cmp stdout local.csv

# A program that never runs the same way twice runs once, here, with its compiler's flags.
if command -v nvcc >/dev/null && [[ -f $BUILD/libwarpclock-runtime.so ]]; then
    cat >varying.cu <<'END'
#include <unistd.h>
__global__ void fill(int *to, int at) { to[at + threadIdx.x] = VALUE; }
int main() { int *to; cudaMalloc(&to, 1 << 25); fill<<<1, 32>>>(to, getpid()); return cudaDeviceSynchronize(); }
END
    succeeds warpclock sweep varying.cu -DVALUE=1 --arch t4 --vary dram.latency=100,900 --slurm --json
    json_holds '.results | length == 2 and all(.time_us > 0)'
fi

exits 1 warpclock "${sweep[@]}" --slurm --sbatch=--partition=absent
contains stderr 'sbatch took no job'
