# Targets for a fresh machine. They install what is missing, then run make again so that it finds what they installed.
JOBS ?= $(shell nproc)
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
install_packages = CC="$(CC)" CPPFLAGS="$(CPPFLAGS)" scripts/install-packages.sh

.PHONY: demo test test-slurm test-pages sanitize sanitize-threads cuda-tools

demo:
	@$(install_packages) build
	@echo "Building $(BUILD)/warpclock"
	@$(MAKE) $(SUBMAKE_FLAGS) --silent $(BUILD)/warpclock
	@scripts/demo.sh $(BUILD)

TESTED_LIBRARY = library
test:
	@$(install_packages) build test
	@$(MAKE) $(SUBMAKE_FLAGS) all $(TESTED_LIBRARY) $(BUILD)/unit-tests
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going unit-test e2e-test

# These need more than `make test` installs. The first starts and stops a one-node Slurm on loopback.
test-slurm test-pages: test-%:
	@$(install_packages) build test $*
	@$(MAKE) $(SUBMAKE_FLAGS) $(BUILD)/warpclock
	@BUILD=$(BUILD) tests/support/run-e2e.sh tests/long/$*.sh

SANITIZER_CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# A finding must not pass for the status 1 that a test of bad input expects.
sanitize:
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	    $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitize CFLAGS="$(SANITIZER_CFLAGS)" TESTED_LIBRARY= test

# Threads run only where a quantum has the work for them, so this replays real traces beside the simulator's tests.
sanitize-threads:
	@$(install_packages) build test
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/threads CFLAGS="-O2 -g1 -fsanitize=thread" $(BUILD)/threads/warpclock $(BUILD)/threads/unit-tests
	@TSAN_OPTIONS=halt_on_error=1 $(BUILD)/threads/unit-tests tests/sim/speed
	@TSAN_OPTIONS=halt_on_error=1 BUILD=$(BUILD)/threads tests/support/run-e2e.sh tests/long/threads.sh

cuda-tools:
	@$(install_packages) pip
	@scripts/install-cuda-tools.sh "$(CUDA_TOOLS_DIR)"
