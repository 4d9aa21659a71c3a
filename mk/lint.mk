# `make lint` runs every linter, and `make format` mends the layout. The versions are fixed because verdicts differ.
CLANG_FORMAT ?= clang-format-14
CLANG_TIDY ?= clang-tidy-14
PYTHON_LINTERS := ruff==0.14.0 mypy==1.18.2
LINT := $(BUILD)/lint

source_files = $(patsubst ./%,%,$(shell find . \( -name .?\* -o -path './build*' -o -path './$(BUILD)' \) -prune -o \
                                             -name '*.$(1)' -print))
FORMATTED_FILES = $(foreach suffix,c h cu cuh,$(call source_files,$(suffix)))
PYTHON_FILES = $(call source_files,py)

.PHONY: lint format lint-format lint-tidy lint-python lint-shell

lint:
	@$(install_packages) build test lint
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going lint-format lint-shell lint-python lint-tidy

format: $(LINT)/python/installed
	@$(CLANG_FORMAT) -i $(FORMATTED_FILES)
	@$(LINT)/python/bin/ruff format --quiet $(PYTHON_FILES)

lint-format:
	@echo clang-format
	@$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED_FILES)

lint-shell:
	@echo shellcheck
	@shellcheck --external-sources --source-path=SCRIPTDIR .ci/run packaging/completion.bash $(call source_files,sh)

$(LINT)/python/installed: mk/lint.mk
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(PYTHON_LINTERS)
	@touch $@

lint-python: $(LINT)/python/installed
	@echo ruff and mypy
	@$(<D)/bin/ruff check --quiet $(PYTHON_FILES)
	@$(<D)/bin/ruff format --quiet --check $(PYTHON_FILES)
	@$(<D)/bin/mypy --cache-dir $(LINT)/mypy $(filter-out tests/%,$(PYTHON_FILES))

# Each file leaves a stamp, so that a second run checks only what changed. Some files include CUDA's headers.
TIDY_FLAGS = $(PROJECT_CFLAGS) -Iinclude $(CPPFLAGS) $(CUDA_CPPFLAGS) -DBUILT_WITH_TOOLKIT='""'
# At its own limit the static analyzer takes eight times as long.
ANALYZER_LIMIT := -Xclang -analyzer-config -Xclang max-nodes=20000
lint-tidy: $(patsubst %.c,$(LINT)/tidy/%.passed,$(call source_files,c))
$(LINT)/tidy/%.passed: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $(@:.passed=.d) $<
	@$(CLANG_TIDY) --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics $(ANALYZER_LIMIT)
	@touch $@
