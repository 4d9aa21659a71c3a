# libwarpclock.so, the C API of include/warpclock.h. It is made of what the API's objects reach.
LIBRARY_SOURCES += $(wildcard api/*.c)
SONAME := libwarpclock.so.0
SHARED_LIBRARY := $(BUILD)/lib/$(SONAME)

API_SUPPORT := $(call capture_objects,common/*.c archs/*.c traces/*.c decode/*.c sim/*.c sim/*/*.c model/*.c model/*/*.c predict/*.c results/*.c \
                                      frontend/workloads/*.c frontend/profile/*.c) \
               $(BUILD)/pic/$(BUILD)/generated/builtin_configs.o

$(BUILD)/pic/api.a: $(API_SUPPORT)
	rm -f $@
	$(AR) rcs $@ $^

$(SHARED_LIBRARY): $(call capture_objects,api/*.c) $(BUILD)/pic/api.a
	@mkdir -p $(@D)
	$(CC) $(CAPTURE_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs,--as-needed,--version-script=api/exports.map \
	    $^ $(SHARED_LIBRARIES) -lz -lm -o $@

.PHONY: library
library: $(SHARED_LIBRARY)
