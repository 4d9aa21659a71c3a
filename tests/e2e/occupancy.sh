#!/bin/bash
# Occupancy, and the limits in the built-in configs, against the CUDA Toolkit's calculator.
source "$(dirname "$0")/../support/e2e.sh"
[[ -x $BUILD/occupancy-oracle ]] || skip "needs the CUDA Toolkit's headers"

"$BUILD/occupancy-oracle" >stdout || fail "$(cat stdout)"
prints '^[0-9]{6,} launches agree, with limits 0x1f$' # each of the five resources was a limit
