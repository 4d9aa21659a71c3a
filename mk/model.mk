# The analytic model, and the readers of the profiles and tables that it times.
LIBRARY_SOURCES += $(wildcard model/*.c model/*/*.c frontend/workloads/*.c frontend/profile/*.c validate/model/*.c)

INSTALLED_DATA += validate/model/data

# How near `model` comes to `sim` on traces that neither was tuned on. It takes about ten minutes of processor time.
.PHONY: validate-trace-model
validate-trace-model: all
	@$(sampling_python) generated.agreement $(BUILD)/warpclock \
	    $(filter-out %.h200.wct,$(wildcard traces/corpus/unseen*/*.wct)) $(OPTIONS)
