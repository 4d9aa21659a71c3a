#!/bin/bash
# Under --sample, no way of saving loses the checkpoint that was there.
source "$(dirname "$0")/../support/python.sh"

cat >save.py <<'END'
import os, pathlib, torch
weights = torch.ones(8, device="cuda")
for turn in range(2):
    torch.save(weights, pathlib.Path("by path.bin"))
with open("opened.pt", "wb") as file:
    torch.save(weights, f=file)
torch.save(weights, "temporary")
os.replace("temporary", "renamed")
assert torch.load("renamed").sum() == 8
END
for name in "by path.bin" opened.pt renamed; do
    echo "real $name" >"$name"
done
echo older >renamed.before-sample
succeeds warpclock emulate save.py --arch l4 --sample -o t.wct
contains stderr 'the tensors that the script saves hold made-up values'
contains "by path.bin.before-sample" '^real by path'
contains opened.pt.before-sample '^real opened'
contains renamed.before-sample '^older'
contains renamed.before-sample-1 '^real renamed'
[[ $(find . -maxdepth 1 -name '*.before-sample*' | wc -l) == 4 ]] || fail "it kept a made-up checkpoint too"
