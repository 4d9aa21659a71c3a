#!/usr/bin/env bash
# power.sh SUITE FOLDER [CASE]...: loops each case on the GPU at hand for half a second, into FOLDER/SUITE.power.csv.
# shellcheck source=validate/scripts/suite.sh
source "$(dirname "$0")/suite.sh" "$@"

echo case,idle_watts,watts,passes_per_s >"$folder/$suite.power.csv"
"${program[@]}" power "${chosen[@]}" 2>"$work/log" | sed -un 's/^power //p' >>"$folder/$suite.power.csv"
