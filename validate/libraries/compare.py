"""compare.py MEASURED.csv.xz EMULATED.csv: how near the emulator's requests for memory are to the real cuDNN's.

Both files are from workspaces.py. Only seeds that leave 3 when divided by 4 count: the rules come from the rest.
"""

import collections
import csv
import lzma
import statistics
import sys

with lzma.open(sys.argv[1], "rt") as file:
    measured = {(row[0], row[1]): int(row[3]) for row in csv.reader(file)}
pairs = collections.defaultdict(list)
with open(sys.argv[2]) as file:
    for seed, operator, _, count in csv.reader(file):
        if int(seed) % 4 == 3:
            pairs[operator].append((measured[seed, operator], int(count)))
for operator, found in sorted(pairs.items()):
    near = sum(abs(emulated - real) <= max(real / 10, 1 << 20) for real, emulated in found)
    median_mib = statistics.median(abs(emulated - real) for real, emulated in found) / (1 << 20)
    print(f"{operator}: {near} of {len(found)} within 10% or 1 MiB; median error {median_mib:.1f} MiB")
