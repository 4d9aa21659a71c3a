# The emulator's instruction handlers are loops over 32 lanes, written to be vectorized. They must not fuse a product
# with a sum, and they read neither errno nor the floating-point flags.
MACHINE_SOURCES := $(wildcard frontend/emulate/machine/*.c frontend/emulate/machine/isa/*.c)
LIBRARY_SOURCES := $(sort $(LIBRARY_SOURCES) $(MACHINE_SOURCES))

MACHINE_CFLAGS := -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize
# GCC copies operands 16 bytes at a time unless told otherwise, and the wider loads that follow then stall.
WIDE_COPY_CFLAGS := -mmove-max=256 -mstore-max=256 -fpeel-loops
MACHINE_CFLAGS += $(shell $(CC) $(WIDE_COPY_CFLAGS) -Werror -E -x c /dev/null >/dev/null 2>&1 && echo $(WIDE_COPY_CFLAGS))
$(BUILD)/frontend/emulate/machine/%.o $(BUILD)/pic/frontend/emulate/machine/%.o: PROJECT_CFLAGS += $(MACHINE_CFLAGS)

# `make validate-emulation` and `make bench` need nvcc and no GPU. `make machine-vectors` needs an H100.
EMULATED_CASES := $(BUILD)/cases/sm_90/plain-shared
CAPTURED_CASES = $(firstword $(wildcard $(TRACES)/plain) traces/corpus/plain)
.PHONY: validate-emulation bench-emulation machine-vectors

validate-emulation: all $(EMULATED_CASES)
	@$(script_settings) tests/emulate/against-h100.sh $(EMULATED_CASES) $(CAPTURED_CASES) $(CASES)

bench: $(if $(HAVE_CUDA),bench-emulation)
bench-emulation: all $(EMULATED_CASES)
	@$(script_settings) tests/emulate/bench.sh $(EMULATED_CASES)

machine-vectors:
	@mkdir -p $(BUILD)
	$(NVCC) -std=c++17 -w -arch=sm_90 tests/emulate/vectors/main.cu -o $(BUILD)/vectors
	$(NVCC) -std=c++17 -arch=sm_90 tests/emulate/programs/order.cu -o $(BUILD)/order
	$(BUILD)/vectors record >$(BUILD)/h100.txt && mv $(BUILD)/h100.txt tests/emulate/vectors/
	$(BUILD)/order >$(BUILD)/order.h100.txt && mv $(BUILD)/order.h100.txt tests/emulate/programs/
