# Compiles the built-in configs into the library, and keeps the parameters' reference page in step with their table.
BUILTIN_CONFIGS_SOURCE := $(BUILD)/generated/builtin_configs.c
LIBRARY_SOURCES += $(BUILTIN_CONFIGS_SOURCE)

# The folder is a prerequisite so that a removed file is noticed.
$(BUILTIN_CONFIGS_SOURCE): archs/embed.awk $(sort $(wildcard archs/*.cfg)) archs/.
	@mkdir -p $(@D)
	awk -f $< $(filter %.cfg,$^) > $@

.PHONY: docs
docs: $(BUILD)/warpclock
	$< archs --parameters > docs/parameters.md

ifdef HAVE_CUDA
e2e-test: $(BUILD)/occupancy-oracle
$(BUILD)/occupancy-oracle: tests/archs/occupancy_oracle.cu $(BUILD)/libwarpclock.a
	$(CXX) -I. $(CUDA_CPPFLAGS) $(CFLAGS) $(LDFLAGS) -x c++ $< -x none $(BUILD)/libwarpclock.a $(LDLIBS) -o $@
endif
