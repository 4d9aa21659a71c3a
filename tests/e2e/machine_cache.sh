#!/bin/bash
# Disassembly is cached on disk for one version of nvdisasm, and a damaged entry is made again.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
export XDG_CACHE_HOME=$SCRATCH/cache
cat >calls.cu <<'END'
#include <cstdio>
__device__ __noinline__ int steps(int n) { return n == 1 ? 0 : 1 + steps(n % 2 ? 3 * n + 1 : n / 2); }
__global__ void first(int n) { printf("%d steps\n", steps(n)); }
__global__ void second(int n) { printf("%d more\n", steps(n)); }
int main() { second<<<1, 1>>>(6), first<<<1, 1>>>(27); return cudaDeviceSynchronize(); }
END
succeeds nvcc -arch=sm_80 -rdc=true -cudart shared calls.cu -o calls

mkdir tools
cat >tools/nvdisasm <<END
#!/bin/sh
[ "\$1" = --version ] && echo "Cuda compilation tools, release \$RELEASE" && exit
echo >>"$SCRATCH/runs"
exec "$(command -v nvdisasm)" "\$@"
END
chmod +x tools/nvdisasm

# lists TIMES RELEASE
lists() {
    : >runs
    RELEASE=$2 PATH=$SCRATCH/tools:$PATH succeeds warpclock emulate calls --arch a100 -o t.wct
    prints '^8 more$'
    prints '^111 steps$'
    [[ $(wc -l <runs) == "$1" ]] || fail "nvdisasm $2 ran $(wc -l <runs) times, not $1"
}

lists 1 13.0
lists 0 13.0
truncate --size=-1 cache/warpclock/tools/*/*
lists 1 13.0
lists 0 13.0
lists 1 13.1
