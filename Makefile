# `make` builds build/warpclock. Each file in mk/ adds one group of targets.
BUILD ?= build
CFLAGS ?= -O2 -g
PROJECT_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -Wall -Wextra -pthread
LDLIBS += -lconfig -lyajl -lcsv -lz -lm -pthread

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
LIBRARY_SOURCES := $(wildcard common/*.c archs/*.c traces/*.c sim/*.c sim/*/*.c frontend/sass/*.c validate/*.c)
CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c)
TEST_SOURCES := $(wildcard tests/*/*.c tests/*/*/*.c)

.PHONY: all unit-test clean
all: $(BUILD)/warpclock

include $(wildcard mk/*.mk)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libwarpclock.a: $(call objects,$(LIBRARY_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/warpclock: $(call objects,$(CLI_SOURCES)) $(BUILD)/libwarpclock.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/unit-tests: $(call objects,$(TEST_SOURCES)) $(BUILD)/libwarpclock.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcunit $(LDLIBS) -o $@

unit-test: $(BUILD)/unit-tests
	$< $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
