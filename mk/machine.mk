# The emulator's instruction handlers are loops over 32 lanes, written to be vectorized. They must not fuse a product
# with a sum, and they read neither errno nor the floating-point flags.
MACHINE_SOURCES := $(wildcard frontend/emulate/machine/*.c frontend/emulate/machine/isa/*.c)
LIBRARY_SOURCES := $(sort $(LIBRARY_SOURCES) $(MACHINE_SOURCES))

MACHINE_CFLAGS := -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize
# GCC copies operands 16 bytes at a time unless told otherwise, and the wider loads that follow then stall.
WIDE_COPY_CFLAGS := -mmove-max=256 -mstore-max=256 -fpeel-loops
MACHINE_CFLAGS += $(shell $(CC) $(WIDE_COPY_CFLAGS) -Werror -E -x c /dev/null >/dev/null 2>&1 && echo $(WIDE_COPY_CFLAGS))
$(BUILD)/frontend/emulate/machine/%.o $(BUILD)/pic/frontend/emulate/machine/%.o: PROJECT_CFLAGS += $(MACHINE_CFLAGS)
