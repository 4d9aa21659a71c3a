# The course in examples/. Only example-measurements needs a GPU, and GCC's offloading compiler and PyTorch too.
.PHONY: examples python-examples example-pictures example-measurements
examples: all
	@BUILD=$(BUILD) examples/run.sh $(ONLY)

# mk/python.mk gives these two an interpreter with PyTorch.
PYTHON_LESSONS := pytorch triton
python-examples: all
	@$(with_python) examples/run.sh $(or $(ONLY),$(PYTHON_LESSONS))

example-pictures: all
	@$(with_python) examples/run.sh --draw $(ONLY)

LESSON_BUILD := $(BUILD)/examples/libraries
LESSON_NAMES := $(notdir $(patsubst %/,%,$(dir $(wildcard examples/*/checks.jq))))
LESSON_LIBRARIES := $(patsubst %,$(LESSON_BUILD)/%.so,$(filter-out $(PYTHON_LESSONS),$(LESSON_NAMES)) stencil)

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

$(LESSON_BUILD)/overheads: examples/tools/overheads.cu examples/lesson.cuh
	@mkdir -p $(@D)
	$(NVCC) -O2 -arch=$(CASES_ARCH) -rdc=true $< -o $@

example-measurements: all $(LESSON_BUILD)/repeat $(LESSON_BUILD)/overheads $(LESSON_LIBRARIES)
	$(LESSON_BUILD)/overheads
	BUILD=$(BUILD) examples/measure.sh $(LESSON_LIBRARIES) >$(BUILD)/examples/measured.csv
