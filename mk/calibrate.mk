# `warpclock calibrate`, which builds the microbenchmarks on first use. `make micro` builds them for MICRO_ARCH, with no GPU.
MICRO_ARCH ?= 90a
LIBRARY_SOURCES += $(wildcard calibrate/*.c)

.PHONY: micro
micro:
	$(MAKE) -C validate/micro NVCC=$(or $(NVCC),nvcc) TARGET=$(MICRO_ARCH) FOLDER=$(abspath $(BUILD))/micro/sm_$(MICRO_ARCH)

INSTALLED_DATA += validate/micro
