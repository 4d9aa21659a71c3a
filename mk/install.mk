# `make install PREFIX=DIR`. The program finds its files from where it lies, so the tree can be moved.
PREFIX ?= /usr/local
installed_libraries = $(DESTDIR)$(PREFIX)/lib/warpclock
installed_data = $(DESTDIR)$(PREFIX)/share/warpclock

.PHONY: install uninstall
install: all
	install -D $(BUILD)/warpclock "$(DESTDIR)$(PREFIX)/bin/warpclock"
	find $(BUILD) -maxdepth 1 -name '*.so*' -exec install -D -t "$(installed_libraries)" {} +
	install -D -m 644 -t "$(installed_data)/archs" archs/*.cfg
	install -D -m 644 -t "$(installed_data)/docs" docs/*.md

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/warpclock" "$(installed_libraries)" "$(installed_data)"
