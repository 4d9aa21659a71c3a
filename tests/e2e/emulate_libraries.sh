#!/bin/bash
# The stand-in for cuBLAS and cuBLASLt, from a C program.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
SOURCES=$REPOSITORY/tests/libraries
nm --dynamic --defined-only "$BUILD/libwarpclock-runtime.so" >symbols
grep -q cublasGemmEx symbols || skip "needs cuBLAS's headers"

toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/..
LD_RUN_PATH=$toolkit/lib64:$toolkit/lib succeeds nvcc -std=c++20 -cudart shared "$SOURCES/main.cu" -lcublas -lcublasLt -o main

succeeds warpclock emulate ./main --arch h200 -o t.wct -- values
prints '^passed$'
succeeds warpclock emulate ./main --arch h200 -o t.wct -- statuses
diff "$SOURCES/statuses.txt" stdout || fail "cuBLAS's statuses are not those of an H200"
contains stderr 'cublasSgemm_v2 failed with CUBLAS_STATUS_INVALID_VALUE: lda is 7, but a column of that matrix has 8'
for card in t4 l40s h200; do
    succeeds warpclock emulate ./main --arch $card -o t.wct -- lt-statuses
done

# 2 * 1024^3 operations take at least 110 us at an A100's 19.5 TFLOP/s of FP32. TF32 and BF16 run on its tensor cores,
# but a T4 has neither. The events' times are the calls' own and a few microseconds more.
succeeds warpclock emulate ./main --arch a100 -o t.wct -- timed
mapfile -t between_events_us <stdout
succeeds warpclock sim t.wct --arch a100 --json
json_holds '.results[0].kernels | length == 3 and all(.method == "model") and .[0].time_us > 110 and
    .[1].time_us < .[0].time_us / 2 and .[2].time_us < .[1].time_us'
json_holds "${between_events_us[0]} - .results[0].kernels[0].time_us | . > 0 and . < 20"
succeeds warpclock sim ./main --arch t4 --sample --json -- timed
json_holds '.results[0].kernels | length == 3 and all(.time_us > 2 * pow(1024; 3) / 8.2e6)'

exits 1 warpclock emulate ./main --arch a100 -o t.wct -- mistake host
contains stderr 'cublasSgemm_v2: its tensor .b., at 0x[0-9a-f]+, is in no device allocation'
exits 1 warpclock emulate ./main --arch a100 -o t.wct -- mistake beyond
contains stderr 'needs 284 B from offset 0 of an allocation of 256 B'
exits 1 warpclock emulate ./main --arch a100 -o t.wct -- mistake solve
contains stderr 'uses cublasStrsm_v2, which is not emulated; do that step on the CPU'

# A source needs no flags, and finds the library wherever the toolkit lies.
cat >dot.cu <<'END'
#include <cublas_v2.h>
#include <stdio.h>
int main()
{
    float given[] = {3, 4}, *x, result;
    cublasHandle_t handle;
    cudaMalloc(&x, sizeof given);
    cublasCreate(&handle);
    cublasSetVector(2, sizeof(float), given, 1, x, 1);
    cublasSdot(handle, 2, x, 1, x, 1, &result);
    printf("dot %g\n", result);
}
END
succeeds warpclock sim dot.cu --arch l4
prints '^dot 25$'
