#!/bin/bash
# The operator sampler and the kernel generator, as far as they go without a GPU.
source "$(dirname "$0")/../support/e2e.sh"
needs python3
export PYTHONPATH=$REPOSITORY/validate PYTHONDONTWRITEBYTECODE=1

succeeds python3 -m unittest discover -s "$REPOSITORY/tests/sampling"

# A product that took twice the prediction, an operator that `model` lacks, a failure, and one that only reports.
succeeds warpclock model gemm m=2048 n=2048 k=2048 --arch h200 --cache warm --json
twice_us=$(jq '2 * .results[0].kernels[0].time_us' stdout)
mkdir -p mine/h200
python3 -c 'import lzma, sys; lzma.open(sys.argv[1], "wt").write(sys.stdin.read())' mine/h200/operators.cases.csv.xz <<END
seed,part,family,op,m,n,k,time_us,failure
0,fit,products,gemm,2048,2048,2048,$twice_us,
1,fit,others,juggle,,,,50,
2,fit,products,gemm,8,8,8,,no such type
3,report,products,gemm,512,512,512,50,
END
succeeds python3 -m operators.score warpclock h200 --measurements mine
prints '^all +1 +50\.0% +50\.0% +-50\.0%'
prints '^1 cases failed'
prints '^juggle \(1\)'
exits 1 python3 -m operators.score warpclock a100 --measurements mine
contains stderr 'there is no .*a100/operators'
exits 2 python3 -m generated.show 'kernel grid=1; juggle'

# The emulator runs the code that an H200 ran, and as many instructions as Nsight Compute counted there.
needs_emulator
[[ $(nvcc --version) == *V13.0.88* ]] || skip "needs the nvcc that compiled the timed cases"
succeeds python3 -m generated.score warpclock h200 --seeds 1 2 --jobs 1 --csv cases.csv
python3 - <<'END' || fail "the counts of instructions differ"
import csv
from sampling.tables import MEASUREMENTS, Tables

counted = [row for row in Tables(MEASUREMENTS / "h200", "generated").read("counters") if row["cache"] == "warm"]
cases = list(csv.DictReader(open("cases.csv")))
assert len(cases) == 2
for case in cases:
    on_card = sum(int(row["smsp__inst_executed.sum"]) for row in counted if row["seed"] == case["seed"])
    assert int(case["warp_instructions"]) == on_card, (case, on_card)
END
