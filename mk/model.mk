# The analytic model, and the readers of the profiles and tables that it times.
LIBRARY_SOURCES += $(wildcard model/*.c model/*/*.c frontend/workloads/*.c frontend/profile/*.c validate/model/*.c)

INSTALLED_DATA += validate/model/data
