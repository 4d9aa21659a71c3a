# `make test-rules` checks every operator rule against PyTorch itself, in a few minutes. It installs PyTorch for
# itself, unless PYTHON names an interpreter that has PyTorch and expecttest. RULES_OPTIONS go to record.py.
RULES := $(BUILD)/rules
RULES_PYTHON := $(or $(PYTHON),$(RULES)/python/bin/python)

.PHONY: test-rules rules-subset

$(RULES)/python/installed:
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check torch==2.11.0 numpy expecttest
	@touch $@

$(RULES)/calls.jsonl.gz: $(filter-out %/compare.py,$(wildcard tests/rules/*.py)) $(if $(PYTHON),,$(RULES)/python/installed)
	@mkdir -p $(@D)
	$(RULES_PYTHON) -B tests/rules/record.py $@ $(RULES_OPTIONS)

test-rules: $(BUILD)/warpclock $(RULES)/calls.jsonl.gz
	python3 tests/rules/compare.py $^

# Records again the few calls of each rule that `make test` checks.
rules-subset: $(BUILD)/warpclock $(RULES)/calls.jsonl.gz
	python3 tests/rules/compare.py $^ --write-subset tests/rules/subset.jsonl.gz
