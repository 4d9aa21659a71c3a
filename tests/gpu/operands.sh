#!/bin/bash
# Lanes, addresses, lines and the operands of waits are those that the source implies.
# shellcheck source=tests/gpu/support.bash
source "$(dirname "$0")/support.bash"

traces_alike plain addresses
array=$(jq '.copies[0].destination' stdout)
succeeds warpclock info --warp 1,1 T.wct
prints "55555555 +STG.* $(printf '%#x' $((array + 12 * (96 + 32)))) stride 12"
succeeds warpclock info --code T.wct
prints 'STG.* code\.cu:[0-9]+'

traces_alike plain semaphore
succeeds warpclock info --warp 3,0 T.wct
prints 'LDG.* values 3$'

if ((${#hopper[@]})); then
    traces_alike plain tensor_copies
    json_holds '.kernels[0] | .tensor_maps == 1 and .barriers == 1'
    succeeds warpclock info --warp 6,0 T.wct
    prints 'SYNCS.ARRIVE.* values 1 4224$'
    prints 'UTMALDG.* values [0-9]+ [0-9]+ 0 0 64 32 0'
    prints 'UBLKCP.* 128$'

    traces_alike plain clusters
    json_holds '.kernels[0].cluster == [4, 1, 1]'
    succeeds warpclock info --warp 5,0 T.wct
    prints 'LD\.E .* 0xfff00000020'
fi
