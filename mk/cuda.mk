# Finds the CUDA Toolkit, for every other file in mk/. HAVE_CUDA is empty without one, and `sim` still builds.
# In order: CUDA_HOME, the nvcc on PATH, /usr/local/cuda, and what `make cuda-tools` installs.
CUDA_TOOLS_DIR ?= $(HOME)/.local/share/warpclock/cuda
NVCC := $(firstword $(wildcard $(CUDA_HOME:%=%/bin/nvcc) $(shell command -v nvcc) /usr/local/cuda/bin/nvcc \
                               $(CUDA_TOOLS_DIR)/bin/nvcc))
HAVE_CUDA := $(if $(NVCC),yes)

# A full toolkit keeps CUPTI apart, under extras/.
cuda_root := $(patsubst %/bin/nvcc,%,$(realpath $(NVCC)))
cuda_roots := $(if $(NVCC),$(cuda_root) $(cuda_root)/extras/CUPTI)
CUDA_INCLUDE_DIRS := $(filter-out /usr/include,$(wildcard $(cuda_roots:%=%/include)))
CUDA_LIBRARY_DIRS := $(wildcard $(cuda_roots:%=%/lib64) $(cuda_roots:%=%/lib))
CUDA_CPPFLAGS := $(CUDA_INCLUDE_DIRS:%=-isystem %)
CUDA_LDFLAGS := $(CUDA_LIBRARY_DIRS:%=-L%)
HAVE_CUPTI := $(if $(wildcard $(cuda_roots:%=%/include/cupti.h)),yes)
