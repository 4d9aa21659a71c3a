# Builds the microbenchmarks for one target. It stands alone, because an installed warpclock builds them on first use.
NVCC ?= nvcc
TARGET ?= 90a
FOLDER ?= ../../build/micro/sm_$(TARGET)

# A full toolkit keeps CUPTI apart, under extras/.
toolkit := $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v "$(NVCC)")))
roots := $(toolkit) $(toolkit)/extras/CUPTI
includes := $(addprefix -I,../.. $(wildcard $(toolkit)/extras/CUPTI/include))
libraries := $(foreach folder,$(wildcard $(roots:%=%/lib64) $(roots:%=%/lib)),-L$(folder) -Xlinker -rpath,$(folder))
objects := $(patsubst %.cu,$(FOLDER)/%.o,$(wildcard *.cu))

$(FOLDER)/warpclock-micro: $(objects)
	$(NVCC) -arch=sm_$(TARGET) $^ $(libraries) -lcupti -ldl -o $@

$(FOLDER)/%.o: %.cu $(wildcard *.cuh)
	@mkdir -p $(@D)
	$(NVCC) -std=c++17 $(includes) -gencode arch=compute_$(TARGET),code=sm_$(TARGET) -c $< -o $@

.DELETE_ON_ERROR:
