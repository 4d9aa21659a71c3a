# More SMs, cache, bandwidth or clock must not slow a bundled trace. All of them take about two hours of CPU time.
MORE_HARDWARE_TRACES ?= $(wildcard traces/corpus/*/*.wct)

.PHONY: validate-more-hardware
validate-more-hardware: $(BUILD)/warpclock
	@WARPCLOCK=$(abspath $<) validate/scripts/more-hardware.sh $(MORE_HARDWARE_TRACES)
