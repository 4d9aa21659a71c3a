# Fitting the analytic model's constants, with SciPy. docs/model.md describes the targets.
FIT := $(BUILD)/fit
FIT_PACKAGES := scipy==1.15.3 numpy==2.2.6
fit_python = PYTHONPATH=validate $(FIT)/python/bin/python -m
public_operators = $(or $(WARPCLOCK_DATA),$(error $@ needs the public timings; set WARPCLOCK_DATA))/measurements/ops
fit_command = $(fit_python) fit.run $(FIT)/bridge.so "$(public_operators)" validate/model/data \
                  --left-out validate/model/data/fit/left-out.csv

$(FIT)/python/installed: mk/fit.mk
	@$(install_packages) fit
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(FIT_PACKAGES)
	@touch $@

$(FIT)/bridge.so: $(call capture_objects,validate/fit/bridge.c validate/model/samples.c validate/table_row.c) $(BUILD)/pic/api.a
	@mkdir -p $(@D)
	$(CC) $(CAPTURE_CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,--as-needed $^ $(SHARED_LIBRARIES) -lz -lm -o $@

.PHONY: fit-model fit-left-out test-fit
fit-model fit-left-out test-fit: $(FIT)/bridge.so $(FIT)/python/installed

# Run it again until the values settle.
fit-model:
	$(fit_command) --constants model/constants.def

fit-left-out:
	$(fit_command)

test-fit:
	FIT_BRIDGE=$(FIT)/bridge.so $(fit_python) unittest discover -s tests/fit
