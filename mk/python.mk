# The Python package that `emulate` puts into a program, and the tests that need PyTorch.
GUEST_FOLDER := frontend/emulate/python

$(RUNTIME_LIBRARY): $(call capture_objects,frontend/host/marks.c)

.PHONY: guest-package install-guest-package test-python test-models
all: guest-package
guest-package:
	@mkdir -p $(BUILD) && ln -sfn "$(CURDIR)/$(GUEST_FOLDER)" $(BUILD)/python

install-files: install-guest-package
install-guest-package:
	rm -rf "$(installed_libraries)/python"
	find $(GUEST_FOLDER) -name '*.py' -printf '%P\n' | \
	    xargs -I {} install -D -m 644 $(GUEST_FOLDER)/{} "$(installed_libraries)/python/{}"

# `make test-python` installs PyTorch for itself, unless PYTHON names an interpreter that has it. ONLY picks tests.
# The default that another makefile gives PYTHON does not count.
GIVEN_PYTHON := $(if $(filter file,$(origin PYTHON)),,$(PYTHON))
TORCH_VENV := $(BUILD)/torch
TORCH_PACKAGES := torch==2.11.0 numpy

$(TORCH_VENV)/installed:
	@$(install_packages) torch
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile $(TORCH_PACKAGES)
	@touch $@

with_python = BUILD=$(BUILD) CUDA_TOOLS_DIR=$(CUDA_TOOLS_DIR) PYTHON="$(or $(GIVEN_PYTHON),$(abspath $(TORCH_VENV))/bin/python)"

test-python python-examples example-pictures: $(if $(GIVEN_PYTHON),,$(TORCH_VENV)/installed)

test-python: all
	@$(with_python) tests/support/run-e2e.sh $(sort $(wildcard tests/python/*$(ONLY)*.sh))

# `make test-models` runs Hugging Face and timm models of each family against the CPU. ONLY picks cases.
MODEL_PACKAGES := torchvision==0.26.0 transformers==5.27.1 timm==1.0.32
MODEL_CARDS ?= t4 a100 l40s h100

$(TORCH_VENV)/models-installed: $(TORCH_VENV)/installed
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile $(MODEL_PACKAGES)
	@touch $@

test-models: all $(if $(GIVEN_PYTHON),,$(TORCH_VENV)/models-installed)
	@$(with_python) ONLY='$(ONLY)' tests/models/run.sh $(MODEL_CARDS)
