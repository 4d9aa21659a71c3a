# Validation: only `make measurements` and `make traces` need a GPU. docs/validation.md describes the targets.
CASES_ARCH ?= sm_90
CASES_BUILD := $(BUILD)/cases/$(CASES_ARCH)
CASES_NVCCFLAGS := -std=c++17 -O2 -lineinfo -arch=$(CASES_ARCH)

# Each folder under validate/kernels is a suite, and becomes one program.
KERNEL_SUITES := $(notdir $(patsubst %/,%,$(wildcard validate/kernels/*/)))
case_objects = $(patsubst validate/kernels/%.cu,$(CASES_BUILD)/objects/%.o, \
                   $(sort $(wildcard validate/kernels/*.cu validate/kernels/$(1)/*.cu)))

$(CASES_BUILD)/objects/%.o: validate/kernels/%.cu validate/kernels/case.cuh validate/micro/energy_meter.cuh
	@mkdir -p $(@D)
	$(NVCC) $(CASES_NVCCFLAGS) -c $< -o $@

# SUITE-shared links the shared runtime, which `warpclock emulate` needs.
define kernel_suite_rules
$(CASES_BUILD)/$(1) $(CASES_BUILD)/$(1)-shared: $(call case_objects,$(1))
	$$(NVCC) $$(CASES_NVCCFLAGS) $$(if $$(filter %-shared,$$@),-cudart shared) $$^ -ldl -o $$@
endef
$(foreach suite,$(KERNEL_SUITES),$(eval $(call kernel_suite_rules,$(suite))))

.PHONY: cases
cases: $(addprefix $(CASES_BUILD)/,$(KERNEL_SUITES))

TRACES ?= $(BUILD)/traces
SUITES ?= $(KERNEL_SUITES) $(filter-out __pycache__,$(notdir $(patsubst %/,%,$(wildcard validate/pytorch/*/))))
PUBLIC_TABLES ?= $(WARPCLOCK_DATA)/measurements/kernels
validate_command = $(BUILD)/warpclock validate $(addprefix --traces ,$(wildcard $(TRACES)))
script_settings = WARPCLOCK=$(abspath $(BUILD)/warpclock) CASES_BUILD=$(abspath $(CASES_BUILD))

.PHONY: validate validate-quick validate-public validate-left-out validate-imported bench measurements traces public-traces

validate: all
	$(validate_command)

validate-public: all
	$(validate_command) --public --measurements "$(PUBLIC_TABLES)"

validate-left-out: all
	@$(script_settings) validate/scripts/left-out.sh --measurements "$(PUBLIC_TABLES)"

validate-imported: all
	@$(script_settings) validate/scripts/imported.sh "$(WARPCLOCK_DATA)/accelsim-traces"

validate-quick: all
	@$(script_settings) validate/scripts/quick.sh

bench: all
	@$(install_packages) test
	@$(script_settings) validate/scripts/bench.sh

chosen_programs = $(addprefix $(CASES_BUILD)/,$(filter $(KERNEL_SUITES),$(SUITES)))

measurements: all $(chosen_programs)
	@$(script_settings) validate/scripts/measure.sh "$(CARD)" validate/measurements $(TRACES) $(SUITES)

traces: all $(chosen_programs)
	$(foreach suite,$(SUITES),$(script_settings) validate/scripts/traces.sh $(suite) $(TRACES) &&) true

PUBLIC_PROGRAM := $(BUILD)/cases/public
PUBLIC_TARGETS ?= 75 80 86 89 90
$(PUBLIC_PROGRAM): $(wildcard validate/public/*.cu*)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -cudart shared $(foreach sm,$(PUBLIC_TARGETS),-gencode arch=compute_$(sm),code=sm_$(sm)) \
	    validate/public/main.cu -o $@

public-traces: all $(PUBLIC_PROGRAM)
	@$(script_settings) PUBLIC_PROGRAM=$(PUBLIC_PROGRAM) validate/scripts/public-traces.sh "$(PUBLIC_TABLES)" $(TRACES)

INSTALLED_DATA += validate/measurements traces/corpus
