# The analytic model.
LIBRARY_SOURCES += $(wildcard model/*.c model/*/*.c validate/model/*.c)

INSTALLED_DATA += validate/model/data
