# The stand-in CUDA runtime that `emulate` loads into other programs. It has the real one's soname and symbols.
LIBRARY_SOURCES += $(wildcard frontend/emulate/*.c)
RUNTIME_LIBRARY := $(BUILD)/libwarpclock-runtime.so
REAL_RUNTIME := $(firstword $(wildcard $(CUDA_LIBRARY_DIRS:%=%/libcudart.so.13)))
RUNTIME_LISTS := $(addprefix $(BUILD)/runtime/,call_list.h error_list.h)

CORE_OBJECTS := $(call capture_objects,frontend/emulate/core/*.c)
RUNTIME_OBJECTS := $(call capture_objects,frontend/emulate/runtime/*.c frontend/host/ranges.c)
RUNTIME_SUPPORT := $(call capture_objects,archs/gpcs.c archs/occupancy.c frontend/emulate/*.c \
                                           frontend/emulate/machine/*.c frontend/emulate/machine/isa/*.c)

# The core serves any of CUDA's APIs, so it must compile without their headers.
$(CORE_OBJECTS): CUDA_CPPFLAGS := -include frontend/emulate/core/without_cuda.h

$(BUILD)/frontend/emulate/program.o $(BUILD)/pic/frontend/emulate/program.o: frontend/emulate/legacy.cuh
$(filter-out %/ranges.o,$(RUNTIME_OBJECTS)) \
    $(patsubst %.c,$(BUILD)/lint/tidy/%.passed,$(wildcard frontend/emulate/runtime/*.c)): | $(RUNTIME_LISTS)

$(BUILD)/runtime/symbols.txt: $(REAL_RUNTIME)
	@mkdir -p $(@D)
	nm --dynamic --defined-only $< | sed -n 's/.* T \(_*cuda[A-Za-z0-9_]*\).*/\1/p' >$@

$(BUILD)/runtime/call_list.h: $(BUILD)/runtime/symbols.txt
	sed '/_pt[sd][sz]$$/d; s/.*/RUNTIME_SYMBOL(&)/' $< >$@

$(BUILD)/runtime/error_list.h: frontend/emulate/tools/list_errors.c $(REAL_RUNTIME)
	@mkdir -p $(@D)
	$(CC) $(CUDA_CPPFLAGS) $^ -Wl,-rpath,$(dir $(REAL_RUNTIME)) -o $(@D)/list-errors
	$(@D)/list-errors >$@

# The calls for per-thread default streams are the same functions: a setting tells the runtime which stream is meant.
$(BUILD)/runtime/exports.ld: $(BUILD)/runtime/symbols.txt
	sed -n 's/\(.*\)_pt[sd][sz]$$/& = \1;/p' $< >$@
	echo 'VERSION { libcudart.so.13 { global: cuda*; __cuda*; }; }' >>$@

$(BUILD)/pic/emulate.a: $(RUNTIME_SUPPORT)
	rm -f $@
	$(AR) rcs $@ $^

$(RUNTIME_LIBRARY): $(RUNTIME_OBJECTS) $(CORE_OBJECTS) $(BUILD)/pic/emulate.a $(BUILD)/pic/support.a \
                    $(BUILD)/runtime/exports.ld
	$(CC) $(CAPTURE_CFLAGS) -shared -Wl,-soname,libcudart.so.13,-z,defs,-z,nodelete,--exclude-libs,ALL,--gc-sections \
	    -Wl,-Bsymbolic $(filter-out %.a,$^) $(filter %.a,$^) $(STAND_IN_LIBS) -lsupc++ -lz -lm -pthread -o $@

.PHONY: runtime-library
all: runtime-library
ifneq ($(REAL_RUNTIME),)
runtime-library: $(RUNTIME_LIBRARY) $(BUILD)/libcuda.so $(BUILD)/libnvidia-ml.so.1
else
runtime-library:
	@echo "No CUDA Toolkit 13 was found, so emulate is left out; 'make cuda-tools' installs one."
endif

# The driver's calls are part of the runtime's library. libcuda.so.1 forwards to them and NVML calls them. Neither
# names that library, which is preloaded, so packaging finds nothing missing.
DRIVER_LIBRARY := $(BUILD)/libcuda.so.1
NVML_LIBRARY := $(BUILD)/libnvidia-ml.so.1
DRIVER_SOURCES := $(wildcard frontend/emulate/driver/*.c frontend/emulate/driver/library/*.c)
DRIVER_LISTS := $(addprefix $(BUILD)/driver/,call_list.h result_list.h)

$(call capture_objects,$(DRIVER_SOURCES)) $(DRIVER_SOURCES:%.c=$(BUILD)/lint/tidy/%.passed): | $(DRIVER_LISTS)
$(RUNTIME_LIBRARY): $(call capture_objects,frontend/emulate/driver/*.c)

$(BUILD)/driver/call_list.h: frontend/emulate/tools/list_driver_calls.sh $(call cuda_header,$(cuda_root),cudaTypedefs.h)
	@mkdir -p $(@D)
	$^ >$@

$(BUILD)/driver/result_list.h: $(call cuda_header,$(cuda_root),cuda.h)
	@mkdir -p $(@D)
	sed -n 's/^ *\(CUDA_SUCCESS\|CUDA_ERROR_[A-Z0-9_]*\) *=.*/{\1, "\1"},/p' $< >$@

$(DRIVER_LIBRARY): $(call capture_objects,frontend/emulate/driver/library/*.c)
	$(CC) $(CAPTURE_CFLAGS) -shared -Wl,-soname,libcuda.so.1,-z,defs,-z,now $^ -o $@

# For -lcuda.
$(BUILD)/libcuda.so: $(DRIVER_LIBRARY)
	ln -sf $(<F) $@

$(NVML_LIBRARY): $(call capture_objects,frontend/emulate/nvml/*.c)
	$(CC) $(CAPTURE_CFLAGS) -shared -Wl,-soname,libnvidia-ml.so.1 $^ -o $@
