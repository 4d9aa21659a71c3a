# `make micro` builds the microbenchmarks. MICRO_ARCH is the target of the card that will run them.
NVCC ?= nvcc
MICRO_ARCH ?= 90a
MICRO_CUDA_LIBRARIES = $(dir $(realpath $(shell command -v $(NVCC))))../lib64
MICRO_OBJECTS := $(patsubst %.cu,$(BUILD)/sm_$(MICRO_ARCH)/%.o,$(wildcard validate/micro/*.cu))

$(MICRO_OBJECTS): $(BUILD)/sm_$(MICRO_ARCH)/%.o: %.cu $(wildcard validate/micro/*.cuh)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 -I. -gencode arch=compute_$(MICRO_ARCH),code=sm_$(MICRO_ARCH) -c $< -o $@

$(BUILD)/warpclock-micro: $(MICRO_OBJECTS)
	$(NVCC) -arch=sm_$(MICRO_ARCH) $^ -lcupti -ldl -Xlinker -rpath,$(MICRO_CUDA_LIBRARIES) -o $@

.PHONY: micro
micro: $(BUILD)/warpclock-micro
