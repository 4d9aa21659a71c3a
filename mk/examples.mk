# The course in examples/. Only example-measurements needs a GPU, and GCC's offloading compiler and PyTorch too.
.PHONY: examples example-pictures example-measurements
examples: all
	@BUILD=$(BUILD) examples/run.sh $(ONLY)

example-pictures: all
	@BUILD=$(BUILD) examples/run.sh --draw $(ONLY)

LESSON_BUILD := $(BUILD)/examples/libraries
LESSON_NAMES := $(notdir $(patsubst %/,%,$(dir $(wildcard examples/*/checks.jq))))
LESSON_LIBRARIES := $(patsubst %,$(LESSON_BUILD)/%.so,$(filter-out pytorch,$(LESSON_NAMES)) stencil)

$(LESSON_BUILD)/dynamic-parallelism.so: LESSON_NVCCFLAGS := -rdc=true
$(LESSON_BUILD)/%.so: $(wildcard examples/*.cuh examples/*/*.cu examples/*/*.h)
	@mkdir -p $(@D)
	$(NVCC) -O2 -arch=$(CASES_ARCH) $(LESSON_NVCCFLAGS) -shared -Xcompiler -fPIC,-fopenmp examples/$*/$*.cu -o $@

$(LESSON_BUILD)/stencil.so: examples/openacc/stencil.c examples/openacc/stencil.h
	@mkdir -p $(@D)
	gcc -O2 -shared -fPIC -fopenacc -foffload=nvptx-none -foffload-options='-misa=sm_80 -Wa,--no-verify' $< -o $@

$(LESSON_BUILD)/repeat: examples/tools/repeat.c
	@mkdir -p $(@D)
	$(CC) -O2 $< -o $@

# CUPTI slows the host, so the times between events come from a run without it.
measure_regions = $(BUILD)/warpclock measure --csv --profile-from-start off --
example-measurements: all $(LESSON_BUILD)/repeat $(LESSON_LIBRARIES)
	$(measure_regions) $(LESSON_BUILD)/repeat $(LESSON_LIBRARIES) >$(LESSON_BUILD)/kernels.csv
	$(measure_regions) python3 examples/pytorch/step.py >$(LESSON_BUILD)/step.csv
	$(LESSON_BUILD)/repeat $(LESSON_LIBRARIES) >$(LESSON_BUILD)/output.txt
	jq -nr --rawfile kernels $(LESSON_BUILD)/kernels.csv --rawfile step $(LESSON_BUILD)/step.csv \
	    --rawfile output $(LESSON_BUILD)/output.txt -f examples/tools/medians.jq >$(BUILD)/examples/measured.csv
