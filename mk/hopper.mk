# Hopper's own instructions against the hardware, and the Triton cases. docs/hopper.md and docs/sampling.md describe the
# targets.
.PHONY: hopper-vectors capture-triton validate-triton measure-triton

# Triton would take a CC of several words for one.
triton_python = env -u CC $(sampling_python)

hopper-vectors:
	@mkdir -p $(BUILD)
	$(NVCC) -std=c++17 -w --extended-lambda -gencode=arch=compute_90a,code=sm_90a tests/emulate/hopper/main.cu \
	    -o $(BUILD)/hopper-vectors
	$(BUILD)/hopper-vectors record >$(BUILD)/h200.txt && mv $(BUILD)/h200.txt tests/emulate/hopper/

capture-triton: all
	$(triton_python) triton_cases.capture $(BUILD)/warpclock $(measured_card)

validate-triton: all
	@$(triton_python) triton_cases.compare $(BUILD)/warpclock $(or $(CARD),h200) $(OPTIONS)

measure-triton: $(BUILD)/sampling/activity.so
	$(triton_python) triton_cases.gather $(measured_card) $(gather_options) --journals $(SAMPLING)/$(CARD)/triton
	$(triton_python) triton_cases.store $(CARD) $(SAMPLING)/$(CARD)/triton
