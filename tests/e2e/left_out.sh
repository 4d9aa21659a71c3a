#!/bin/bash
# validate --model: the errors with each GPU left out, from the stored constants of those fits.
source "$(dirname "$0")/../support/e2e.sh"
unset WARPCLOCK_DATA

# If this fails after a change to model/constants.def, run `make fit-left-out`.
succeeds warpclock validate --model --json
json_holds '.operators | length > 0 and all(.left_out_mape_percent > 0) and any(.left_out_mape_percent != .mape_percent)'
succeeds warpclock validate --model --no-refit --json
json_holds '.operators | all(.left_out_mape_percent == null)'

mkdir -p bin validate/model
cp "$BUILD/warpclock" bin
cp -R "$REPOSITORY/validate/model/data" validate/model
shipped=$REPOSITORY/validate/model/data/fit/left-out.csv table=validate/model/data/fit/left-out.csv

# A card that was in no fit is left out of the shipped constants too. No other card's row is used for it.
grep -v '^h100-sxm,' "$shipped" >$table
succeeds bin/warpclock validate --model --json
json_holds '.operators | all(.left_out_mape_percent == .mape_percent)'

# A table that began from other constants, or lacks one, gives no figures.
for edit in '2s/^none,/none,1/' '1s/^left_out,/left_out,old_/'; do
    sed "$edit" "$shipped" >$table
    succeeds bin/warpclock validate --model --json
    json_holds '.operators | all(.left_out_mape_percent == null)'
    contains stderr 'made for other constants'
done
