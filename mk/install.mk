# `make install PREFIX=DIR`, and packages. The program finds its files from where it lies, so the tree can be moved.
PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*WARPCLOCK_VERSION "\(.*\)"/\1/p' common/version.h)
# Some shells leave the ~ of PREFIX=~/.local as it is.
with_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(1))
installed = $(call with_home,$(DESTDIR))$(call with_home,$(PREFIX))
installed_libraries = $(installed)/lib/warpclock
installed_data = $(installed)/share/warpclock

$(BUILD)/warpclock.1: packaging/man-page.sh $(BUILD)/warpclock
	$< $(BUILD)/warpclock > $@

.PHONY: install install-files uninstall dist deb

# Other files add to INSTALLED_DATA. Copying waits for the whole build, so that a failure installs nothing.
install:
	@$(install_packages) build
	@$(MAKE) $(SUBMAKE_FLAGS) all library $(BUILD)/warpclock.1
	@$(MAKE) $(SUBMAKE_FLAGS) install-files

install-files:
	install -D $(BUILD)/warpclock "$(installed)/bin/warpclock"
	find $(BUILD) -maxdepth 1 -name '*.so*' -exec install -D -m 644 -t "$(installed_libraries)" {} +
	install -D -m 644 -t "$(installed)/lib" $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) "$(installed)/lib/libwarpclock.so"
	install -D -m 644 -t "$(installed)/include" include/warpclock.h
	sed 's/@VERSION@/$(VERSION)/; $(if $(filter /usr,$(PREFIX)),s/ -Wl[^ ]*//)' packaging/warpclock.pc.in > $(BUILD)/warpclock.pc
	install -D -m 644 -t "$(installed)/lib/pkgconfig" $(BUILD)/warpclock.pc
	install -D -m 644 -t "$(installed)/share/man/man1" $(BUILD)/warpclock.1
	install -D -m 644 packaging/completion.bash "$(installed)/share/bash-completion/completions/warpclock"
	install -D -m 644 -t "$(installed_data)/archs" archs/*.cfg
	cp -R --parents docs examples LICENSE README.md CHANGELOG.md $(INSTALLED_DATA) "$(installed_data)"

uninstall:
	rm -rf "$(installed_libraries)" "$(installed_data)"
	rm -f $(foreach file,bin/warpclock lib/$(SONAME) lib/libwarpclock.so lib/pkgconfig/warpclock.pc include/warpclock.h \
	                     share/man/man1/warpclock.1 share/bash-completion/completions/warpclock,"$(installed)/$(file)")

# The sources of the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=warpclock-$(VERSION)/ -o $(BUILD)/warpclock-$(VERSION).tar.gz HEAD
	@echo "Wrote $(BUILD)/warpclock-$(VERSION).tar.gz"

deb:
	@$(install_packages) deb
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/deb/root"
	packaging/deb.sh $(BUILD)/deb $(VERSION) $(BUILD)
