#!/bin/bash
# Which source text a report shows. Every private file here is a dummy that holds the word PRIVATE.
source "$(dirname "$0")/../support/e2e.sh"

# report INPUT [OPTION...]: leaves the terminal's text and the page in $SCRATCH/both.
report() {
    succeeds warpclock sim "$@" --arch t4 --set sm.count=2 --fast --lines --html "$SCRATCH/page.html"
    cat "$SCRATCH/stdout" "$SCRATCH/page.html" >"$SCRATCH/both"
}
# lines_of TEXT FILE
lines_of() {
    mkdir -p "$(dirname "$2")"
    for _ in {1..130}; do echo "$1"; done >"$2"
}
both=$SCRATCH/both

# A trace from before hashes, which names validate/kernels/plain/latency.cu.
mkdir -p home/inbox/new work
REAL_HOME=$HOME
export HOME=$SCRATCH/home
cp "$REPOSITORY/traces/corpus/plain/orbit_one_warp.wct" home/inbox/new/old.wct
old=$SCRATCH/home/inbox/new/old.wct
lines_of PRIVATE home/validate/kernels/plain/latency.cu
lines_of PRIVATE home/inbox/new/.hidden/latency.cu
lines_of PRIVATE home/inbox/new/key
cd work
report "$old"
lacks "$both" 'PRIVATE|Source text in this page'
contains "$both" 'latency.cu is not shown: .*--source-root'
for target in ../../validate/kernels/plain/latency.cu .hidden/latency.cu key; do
    ln -sf $target "$HOME/inbox/new/latency.cu"
    report "$old"
    lacks "$both" PRIVATE
done
rm "$HOME/inbox/new/latency.cu"
for folder in "$HOME" "$SCRATCH" /; do
    (cd "$folder" && report "$old")
    lacks "$both" PRIVATE
done
report "$old" --source-root "$HOME/validate"
contains "$both" 'latency.cu:103 .*PRIVATE'
contains "$both" '>~/validate/kernels/plain/latency.cu<.*under a --source-root'
lines_of WORKING validate/kernels/plain/latency.cu
report "$old"
contains "$both" 'latency.cu:103 .*WORKING'
refuses 1 'source-root.*no folder' warpclock sim "$old" --arch t4 --source-root nowhere

# Neither a name nor source text can turn a line around, or start a new one.
source "$REPOSITORY/tests/support/traces.sh"
deceptive=$'\xe2\x80\xae\xe2\x81\xa7\xe2\x80\x8f\xd8\x9c\xe2\x80\xa8\xc2\x85'
raw=$'\xe2\x80\xae|\xe2\x81\xa7|\xe2\x80\x8f|\xd8\x9c|\xe2\x80\xa8|\xc2\x85'
lines_of "a${deceptive}b" validate/kernels/plain/latency.cu
report "$old"
prints 'a<U\+202E><U\+2067><U\+200F><U\+061C><U\+2028><U\+0085>b'
lacks "$both" "$raw"
odd=$'odd\nFORGED'$deceptive.wct
copy_trace "$odd" "größe$deceptive" 2 4
for command in 'info' 'info --code' 'info --json' 'sim --arch t4 --csv' 'sim --arch t4 --json' 'model --arch t4' \
    'sim --arch t4 --html page.html --timeline timeline.json' 'diff --arch t4,l4'; do
    read -ra words <<<"$command"
    succeeds warpclock "${words[@]}" "$odd"
    prints '(größe|FORGED)<U\+202E>'
    lacks "$SCRATCH/stdout" "$raw|^FORGED"
done
lacks page.html "$raw"
lacks timeline.json "$raw"
refuses 1 'odd\\x0aFORGED<U\+202E>' warpclock info "no-$odd"

# A new trace shows what the compiler read, wherever it lies, and nothing that a #line only names.
needs nvcc nvdisasm
mkdir -p "$SCRATCH/new" "$SCRATCH/.my headers"
cd "$SCRATCH/new"
lines_of '__global__ void PRIVATE();' "$SCRATCH/private.cu"
lines_of PRIVATE settings.py
ln -s "$HOME/inbox/new/key" linked.cu
echo 'HELPER float helper(float *x) { return x[threadIdx.x * 9] / x[600]; }' >"$SCRATCH/.my headers/helper.h"
cat >main.cu <<END
#define HELPER __device__
#include "../.my headers/helper.h"
__global__ void kernel(float *x) {
    x[threadIdx.x + 512] = helper(x); // own line
#line 1 "$SCRATCH/private.cu"
    x[threadIdx.x + 1024] = x[threadIdx.x * 3] + 1;
#line 1 "settings.py"
    x[threadIdx.x + 2048] = x[threadIdx.x * 5] + 2;
#line 1 "linked.cu"
    x[threadIdx.x + 3072] = x[threadIdx.x * 7] + 3;
}
int main() { float *x; cudaMalloc(&x, 1 << 20); kernel<<<1, 32>>>(x); cudaDeviceSynchronize(); }
END
HOME=$REAL_HOME succeeds warpclock emulate main.cu --arch t4 -o new.wct
report new.wct
lacks "$both" PRIVATE
contains "$both" 'own line'
contains "$both" 'HELPER float helper'
contains "$both" 'private.cu is not shown: tracing did not find it'
contains "$both" '>main.cu</td><td class=.text.>3-4<.*matches the hash'

succeeds warpclock trim new.wct -o ../work/moved.wct --source-root "$SCRATCH/new"
report ../work/moved.wct
contains "$both" 'own line'
sed -i 's/own line/PRIVATE/' main.cu
report new.wct
lacks "$both" PRIVATE
contains "$both" 'main.cu is not shown: it has changed since tracing'
