# The operator sampler and the kernel generator. docs/sampling.md describes the targets.
SAMPLING := $(BUILD)/sampling
PYTHON ?= python3
GATHER_SECONDS ?= 300
sampling_python = PYTHONPATH=validate $(PYTHON) -m
measured_card = $(or $(CARD),$(error name the GPU at hand as 'warpclock archs' does: make $@ CARD=h200))
gather_options = --recorder $(SAMPLING)/activity.so --seconds $(GATHER_SECONDS)

$(SAMPLING)/activity.so: validate/sampling/activity.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CUDA_CPPFLAGS) -O2 -fPIC -shared $< $(CUDA_LDFLAGS) \
	    $(CUDA_LIBRARY_DIRS:%=-Wl,-rpath,%) -lcupti -o $@

.PHONY: measure-operators measure-generated count-generated generated-cubins validate-operators validate-generated

measure-operators: $(SAMPLING)/activity.so
	$(sampling_python) operators.gather $(measured_card) $(gather_options) --journals $(SAMPLING)/$(CARD)/operators
	$(sampling_python) operators.store $(CARD) $(SAMPLING)/$(CARD)/operators

GENERATED_SEEDS ?= 8000
generated-cubins:
	$(sampling_python) generated.cubins $(SAMPLING)/cubins --count $(GENERATED_SEEDS)

measure-generated: $(SAMPLING)/activity.so generated-cubins
	$(sampling_python) generated.gather $(measured_card) $(gather_options) --cubins $(SAMPLING)/cubins \
	    --journals $(SAMPLING)/$(CARD)/generated
	$(sampling_python) generated.store $(CARD) $(SAMPLING)/$(CARD)/generated

count-generated: generated-cubins
	$(sampling_python) generated.counters $(measured_card) --seconds $(GATHER_SECONDS) --cubins $(SAMPLING)/cubins \
	    --report $(SAMPLING)/ncu.csv

validate-operators: $(BUILD)/warpclock
	@$(sampling_python) operators.score $< $(or $(CARD),h200) $(OPTIONS)

validate-generated: all
	@$(sampling_python) generated.score $(BUILD)/warpclock $(or $(CARD),h200) $(or $(OPTIONS),--sample 30)

.PHONY: measure-models validate-models

measure-models:
	PYTORCH_NVML_BASED_CUDA_CHECK=1 $(sampling_python) models.gather $(measured_card) --journals $(SAMPLING)/$(CARD)/models
	$(sampling_python) models.store $(CARD) $(SAMPLING)/$(CARD)/models

validate-models: all
	@PYTHONPATH=validate:$$PYTHONPATH $(PYTHON) -m models.score $(BUILD)/warpclock $(or $(CARD),h200) $(OPTIONS)
