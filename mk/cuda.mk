# Finds the CUDA Toolkit, for every other file in mk/. `sim` builds without one.
# It looks at CUDA_HOME, the nvcc on PATH, /usr/local/cuda, and what `make cuda-tools` installs. `make NVCC=FILE` looks
# only at that nvcc's toolkit, and `make CUDA_ROOTS=FOLDER` only in that folder.
CUDA_TOOLS_DIR ?= $(HOME)/.local/share/warpclock/cuda
root_of_nvcc = $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v $(1))))
ifeq ($(origin NVCC),command line)
CUDA_ROOTS := $(call root_of_nvcc,$(NVCC))
else
CUDA_ROOTS := $(realpath $(CUDA_HOME)) $(call root_of_nvcc,nvcc) $(realpath /usr/local/cuda $(CUDA_TOOLS_DIR))
endif

# NVIDIA's installer keeps CUPTI under extras/, and conda keeps everything under targets/.
cuda_target := $(shell uname -m)-linux
cuda_parts = $(foreach root,$(1),$(root) $(root)/extras/CUPTI $(root)/targets/$(cuda_target))
cuda_header = $(firstword $(wildcard $(addsuffix /include/$(2),$(call cuda_parts,$(1)))))
# A toolkit's release as cuda.h gives it: 12040 for 12.4. Empty if the folder holds no toolkit.
cuda_release = $(if $(call cuda_header,$(1),cuda.h),$(shell awk '$$2 == "CUDA_VERSION" { print $$3; exit }' \
                                                                $(call cuda_header,$(1),cuda.h)))
cuda_roots_since = $(foreach root,$(CUDA_ROOTS),$(shell [ 0$(call cuda_release,$(root)) -ge $(1) ] && echo $(root)))

cuda_includes = $(filter-out /usr/include,$(wildcard $(addsuffix /include,$(call cuda_parts,$(1)))))
# Package managers split a toolkit into many parts, so the compiler is asked whether these headers find all of theirs.
has_capture_headers = $(and $(call cuda_header,$(1),cupti.h),$(shell \
    $(CC) $(CPPFLAGS) $(addprefix -isystem ,$(call cuda_includes,$(1))) -include cupti.h -include nvtx3/nvToolsExt.h \
    -M -x c /dev/null >/dev/null 2>&1 && echo yes))

# The best toolkit builds everything: capture needs 12.4 with CUPTI and NVTX, and emulate needs 13.
roots_for_emulate := $(call cuda_roots_since,13000)
roots_for_capture := $(foreach root,$(call cuda_roots_since,12040),$(if $(call has_capture_headers,$(root)),$(root)))
cuda_root := $(firstword $(filter $(roots_for_emulate),$(roots_for_capture)) $(roots_for_capture) $(roots_for_emulate) \
                         $(call cuda_roots_since,12040) $(call cuda_roots_since,1))

CUDA_VERSION := $(call cuda_release,$(cuda_root))
CUDA_NAME := CUDA $(shell echo $$(($(or $(CUDA_VERSION),0) / 1000)).$$(($(or $(CUDA_VERSION),0) % 1000 / 10)))
NVCC := $(wildcard $(cuda_root:%=%/bin/nvcc))
# The first is for the emulator and its tests, the second for capture.
HAVE_CUDA := $(if $(and $(NVCC),$(filter $(cuda_root),$(roots_for_emulate))),yes)
HAVE_CUPTI := $(if $(filter $(cuda_root),$(roots_for_capture)),yes)

cuda_folders := $(call cuda_parts,$(cuda_root))
CUDA_INCLUDE_DIRS := $(call cuda_includes,$(cuda_root))
CUDA_LIBRARY_DIRS := $(wildcard $(cuda_folders:%=%/lib64) $(cuda_folders:%=%/lib))
CUDA_CPPFLAGS := $(CUDA_INCLUDE_DIRS:%=-isystem %)
CUDA_LDFLAGS := $(CUDA_LIBRARY_DIRS:%=-L%)

# For the tests' scripts. Debian's toolkit is in /usr, which must not move to the front of their PATH.
export CUDA_BIN := $(filter-out /usr/bin,$(NVCC:%/nvcc=%))
