#!/bin/bash
# Usage: list_driver_calls.sh cudaTypedefs.h
# Run by the build: prints a C macro's call for each version of each call of the driver API, oldest first. It has the
# call's name, the CUDA release that brought this version, and its symbol. Another macro gives that symbol's alias for
# per-thread default streams.
# The header has a type for each version, such as PFN_cuMemAlloc_v3020, and the second version's symbol ends in _v2.
set -euo pipefail

{
    sed -n 's/.*CUDAAPI *\* *PFN_\(cu[A-Za-z0-9]*\)_v\([0-9]*\)\(_pt[sd][sz]\)\{0,1\}).*/\1 \2 \3/p' "$1"
    printf '%s 4000\n' cuProfilerStart cuProfilerStop
} | sort -u -k1,1 -k3,3r -k2,2n | awk '
    $3 { suffix[$1] = $3; next }
    {
        symbol = $1 (++count[$1] > 1 ? "_v" count[$1] : "")
        printf "DRIVER_SYMBOL(%s, %s, %s)\n", $1, $2, symbol
        if (suffix[$1])
            printf "PER_THREAD_SYMBOL(%s, %s)\n", symbol suffix[$1], symbol
    }'
