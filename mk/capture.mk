# The library that `capture` and `measure` load into other programs. It exports only its entry points, and opens the
# driver and CUPTI at run time.
LIBRARY_SOURCES += $(wildcard frontend/capture/*.c frontend/waits/*.c) frontend/host/order.c
CAPTURE_LIBRARY := $(BUILD)/libwarpclock-capture.so

capture_objects = $(patsubst %.c,$(BUILD)/pic/%.o,$(wildcard $(1)))
INJECTED_OBJECTS := $(call capture_objects,frontend/capture/inject/*.c frontend/host/ranges.c frontend/host/marks.c)
CAPTURE_SUPPORT := $(call capture_objects,common/*.c traces/*.c frontend/sass/*.c frontend/capture/*.c frontend/waits/*.c \
                                           frontend/host/order.c)

# Without sanitizers, whose runtime the traced program lacks.
CAPTURE_CFLAGS = $(filter-out -fsanitize% -fno-sanitize%,$(CFLAGS)) -fPIC -fvisibility=hidden

$(BUILD)/pic/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CUDA_CPPFLAGS) $(CAPTURE_CFLAGS) -DBUILT_WITH_TOOLKIT='"$(cuda_root)"' \
	    -MMD -MP -c $< -o $@

$(BUILD)/pic/support.a: $(CAPTURE_SUPPORT)
	rm -f $@
	$(AR) rcs $@ $^

$(CAPTURE_LIBRARY): $(INJECTED_OBJECTS) $(BUILD)/pic/support.a
	$(CC) $(CAPTURE_CFLAGS) -shared -Wl,-z,defs,-z,nodelete,--exclude-libs,ALL $^ -lsupc++ -lz -lm -pthread -o $@

.PHONY: capture-library
all: capture-library
ifdef HAVE_CUPTI
capture-library: $(CAPTURE_LIBRARY)
else
capture-library:
	@echo "capture and measure are left out: they need CUDA 12.4 or later with the headers of CUPTI and NVTX, and" \
	    "$(if $(cuda_root),$(cuda_root) has $(CUDA_NAME)$(if $(call cuda_roots_since,12040), without them),no toolkit was found)." \
	    "'make cuda-tools' installs one."
endif

e2e-test: $(BUILD)/probe-check
$(BUILD)/probe-check: $(BUILD)/tests/frontend/capture/emulated/probe_check.o $(BUILD)/libwarpclock.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# A driver and a CUPTI with two GPUs and no hardware, and a program that makes calls to them.
MOCK := $(BUILD)/mock
MOCK_SOURCES := tests/frontend/capture/mock
e2e-test: $(if $(HAVE_CUPTI),$(MOCK)/calls)
$(MOCK)/libcuda.so.1: $(call capture_objects,$(MOCK_SOURCES)/driver.c $(MOCK_SOURCES)/stubs.c)
	@mkdir -p $(@D)
	$(CC) $(CAPTURE_CFLAGS) -shared -Wl,-soname,$(@F) $^ -o $@
$(BUILD)/pic/$(MOCK_SOURCES)/%.o: CAPTURE_CFLAGS += -fvisibility=default
$(MOCK)/calls: $(call capture_objects,$(MOCK_SOURCES)/calls.c) $(MOCK)/libcuda.so.1
	$(CC) $(CAPTURE_CFLAGS) $^ -pthread -o $@

# `make test-toolkits` compiles capture against other releases' headers, from NVIDIA's wheels.
TESTED_RELEASES := 12.4 12.9 13.5
TOOLKITS_DIR ?= $(BUILD)/toolkits
.PHONY: test-toolkits $(TESTED_RELEASES:%=test-toolkit-%)
test-toolkits: $(TESTED_RELEASES:%=test-toolkit-%)
$(TESTED_RELEASES:%=test-toolkit-%): test-toolkit-%:
	@$(install_packages) build pip
	@scripts/install-cuda-headers.sh $* $(TOOLKITS_DIR)/$*
	@$(MAKE) --no-print-directory CUDA_ROOTS=$(abspath $(TOOLKITS_DIR))/$* check-headers
	@echo "capture compiles with CUDA $*"

.PHONY: check-headers
check-headers:
	$(CC) $(PROJECT_CFLAGS) -Werror $(CPPFLAGS) $(CUDA_CPPFLAGS) -fsyntax-only frontend/capture/inject/*.c \
	    frontend/host/ranges.c frontend/host/marks.c $(MOCK_SOURCES)/*.c tests/frontend/capture/headers/layouts.c

# `make gpu-test` checks capture on the GPU at hand.
GPU_TEST_ARCH ?= native
SCENARIO_FLAGS_plain := -lineinfo -arch=$(GPU_TEST_ARCH)
SCENARIO_FLAGS_rdc := -rdc=true -arch=$(GPU_TEST_ARCH) -Xnvlink --suppress-stack-size-warning
SCENARIO_FLAGS_debug := -G -arch=$(GPU_TEST_ARCH) -Xptxas --suppress-stack-size-warning
SCENARIO_FLAGS_jit := -gencode arch=compute_75,code=compute_75 --default-stream per-thread
$(BUILD)/scenarios-%: $(wildcard tests/gpu/*.cu tests/gpu/*.cuh)
	$(NVCC) -std=c++17 $(SCENARIO_FLAGS_$*) $(filter %.cu,$^) -ldl -o $@

.PHONY: gpu-test
gpu-test: all $(addprefix $(BUILD)/scenarios-,plain rdc debug jit)
	@BUILD=$(BUILD) CUDA_TOOLS_DIR=$(CUDA_TOOLS_DIR) tests/support/run-e2e.sh $(sort $(wildcard tests/gpu/*$(ONLY)*.sh))
