# `make micro` builds the microbenchmarks for MICRO_ARCH, with no GPU. `warpclock calibrate` builds its own.
MICRO_ARCH ?= 90a
LIBRARY_SOURCES += $(wildcard validate/calibration/*.c)

.PHONY: micro
micro:
	$(MAKE) -C validate/micro NVCC=$(or $(NVCC),nvcc) TARGET=$(MICRO_ARCH) FOLDER=$(abspath $(BUILD))/micro/sm_$(MICRO_ARCH)

INSTALLED_DATA += validate/micro
