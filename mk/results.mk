# What is said of a finished result, which the API and the command line share.
LIBRARY_SOURCES += $(wildcard results/*.c)
$(BUILD)/pic/api.a: $(call capture_objects,results/*.c)
