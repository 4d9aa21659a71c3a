# Long trains of calls, which show the power limit at work. docs/energy.md describes them.
.PHONY: measure-trains
measure-trains: $(SAMPLING)/activity.so
	$(sampling_python) operators.trains validate/measurements/$(measured_card)/trains.csv --recorder $<
