# shellcheck shell=bash
# What the tests in tests/python/ share. They are end-to-end tests whose python3 has PyTorch, and whose scripts lie in
# $SCRIPTS. Nothing is cached outside the scratch folder.
source "$(dirname "${BASH_SOURCE[0]}")/e2e.sh"
needs_emulator

PATH=$(dirname "$(command -v "${PYTHON:-python3}")"):$PATH
export SCRIPTS=$REPOSITORY/tests/python/scripts
export XDG_CACHE_HOME=$SCRATCH/cache
unset CC # make may pass on several words, and Triton takes it for one
# The tests run side by side, one on each core.
export OMP_NUM_THREADS=1 TORCHINDUCTOR_COMPILE_THREADS=1
