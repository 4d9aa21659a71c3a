# `make fuzz` builds the library again with clang, libFuzzer and the sanitizers, and runs each target.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS = $(notdir $(basename $(wildcard tests/fuzz/targets/*$(ONLY)*.c)))
FUZZED_FOLDERS := common archs traces decode sim model predict results frontend/workloads frontend/profile frontend/sass frontend/accelsim
FUZZ_WRAPPERS := -Wl,--wrap=crc32,--wrap=compress,--wrap=rename
TEST_SOURCES := $(filter-out tests/fuzz/%,$(TEST_SOURCES))

.PHONY: fuzz fuzzers
fuzz:
	@$(install_packages) build test fuzz
	@$(MAKE) $(SUBMAKE_FLAGS) --silent BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(SANITIZER_CFLAGS) -fsanitize=fuzzer-no-link" fuzzers
	@tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(BUILD)/fuzzed.a: $(call objects,$(BUILTIN_CONFIGS_SOURCE) $(wildcard $(FUZZED_FOLDERS:%=%/*.c) $(FUZZED_FOLDERS:%=%/*/*.c)))
	rm -f $@
	$(AR) rcs $@ $^

fuzzers: $(FUZZ_TARGETS:%=$(BUILD)/fuzz-%) $(BUILD)/seed-maker

$(FUZZ_TARGETS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(call objects,tests/fuzz/targets/%.c $(wildcard tests/fuzz/*.c)) $(BUILD)/fuzzed.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $(FUZZ_WRAPPERS) $^ $(LDLIBS) -o $@

$(BUILD)/seed-maker: $(call objects,$(wildcard tests/support/*.c tests/sim/*.c) tests/fuzz/wrappers.c) $(BUILD)/fuzzed.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(FUZZ_WRAPPERS) $^ -lcunit $(LDLIBS) -o $@
