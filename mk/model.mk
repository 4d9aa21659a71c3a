# The analytic model.
LIBRARY_SOURCES += $(wildcard model/*.c model/*/*.c validate/model/*.c)

# Needs the public timings under WARPCLOCK_DATA. Run it again until the values settle.
.PHONY: fit-model
fit-model: $(BUILD)/warpclock
	$< validate --model --fit > $(BUILD)/constants.txt
	awk '{ printf "s/^\\(CONSTANT(%s, [A-Z]*, \\)[^,]*/\\1%s/\n", $$1, $$2 }' $(BUILD)/constants.txt | sed -i -f - model/constants.def

INSTALLED_DATA += validate/model/data
