# `make` builds build/warpclock. Each file in mk/ adds one group of targets.
BUILD ?= build
CFLAGS ?= -O2 -g
PROJECT_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -Wall -Wextra $(if $(WERROR),-Werror) -pthread
# x86-64-v2 (2009 on) has the bit count that the simulator leans on.
PROJECT_CFLAGS += $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),-march=x86-64-v2)

PROJECT_CFLAGS += -ffunction-sections -fdata-sections
LDFLAGS += -Wl,--gc-sections

# STATIC=1 makes a binary for machines that lack these libraries. libstdc++ is only for its demangler.
SHARED_LIBRARIES := -lconfig -lyajl -lcsv -llzma -lzstd -lstdc++
STATIC_LIBRARIES := -Wl,-Bstatic $(SHARED_LIBRARIES:-lyajl=-lyajl_s) -Wl,-Bdynamic
LDLIBS += $(if $(STATIC),$(STATIC_LIBRARIES),$(SHARED_LIBRARIES)) -lz -lm -pthread

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
LIBRARY_SOURCES := $(wildcard common/*.c archs/*.c traces/*.c decode/*.c sim/*.c sim/*/*.c predict/*.c results/*.c frontend/sass/*.c \
                              frontend/accelsim/*.c validate/*.c)
CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c)
TEST_SOURCES := $(wildcard tests/*/*.c tests/*/*/*.c)

.PHONY: all unit-test e2e-test clean
all: $(BUILD)/warpclock

include mk/cuda.mk $(filter-out mk/cuda.mk,$(sort $(wildcard mk/*.mk)))

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libwarpclock.a: $(call objects,$(LIBRARY_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

# Changing STATIC links again.
LINK_STAMP := $(BUILD)/linked-$(if $(STATIC),static,shared)
$(LINK_STAMP):
	@mkdir -p $(@D) && rm -f $(BUILD)/linked-* && touch $@

$(BUILD)/warpclock: $(call objects,$(CLI_SOURCES)) $(BUILD)/libwarpclock.a $(LINK_STAMP)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o %.a,$^) $(LDLIBS) -o $@

$(BUILD)/unit-tests: $(call objects,$(TEST_SOURCES)) $(BUILD)/libwarpclock.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcunit $(LDLIBS) -o $@

unit-test: $(BUILD)/unit-tests
	$< $(ONLY)

e2e-test: all
	@BUILD=$(BUILD) CUDA_TOOLS_DIR=$(CUDA_TOOLS_DIR) tests/support/run-e2e.sh \
	    $(filter-out $(EXCEPT:%=tests/e2e/%.sh),$(sort $(wildcard tests/e2e/*$(ONLY)*.sh)))

clean:
	rm -rf $(BUILD)

.DELETE_ON_ERROR:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
