# Validation: `make validate` and `make bench` need no GPU; `make measurements` and `make corpus` do.
CASES_ARCH ?= sm_90
CASES_BUILD := $(BUILD)/cases/$(CASES_ARCH)
CASES_NVCCFLAGS := -std=c++17 -O2 -lineinfo -arch=$(CASES_ARCH)

# Each folder under validate/kernels is a suite, and becomes one program.
KERNEL_SUITES := $(notdir $(patsubst %/,%,$(wildcard validate/kernels/*/)))
case_objects = $(patsubst validate/kernels/%.cu,$(CASES_BUILD)/objects/%.o, \
                   $(sort $(wildcard validate/kernels/*.cu validate/kernels/$(1)/*.cu)))

$(CASES_BUILD)/objects/%.o: validate/kernels/%.cu validate/kernels/case.cuh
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
