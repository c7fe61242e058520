# Installing and packaging. scripts/install-files lists what goes where, and INSTALL describes the variables.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc
DISTDIR ?= build

# The scripts take these from the environment.
pass = $(foreach name,$(1),$(name)='$($(name))')
PRODUCT = $(call pass,VERSION BUILD SONAME LIBRARY_NEEDS)
INSTALL_FILES = $(PRODUCT) $(call pass,DESTDIR PREFIX LIBDIR SYSCONFDIR) scripts/install-files

.PHONY: install install-library uninstall dist deb
install: $(BUILD)/sqlshield $(LIBRARY_FILES)
	$(Q)$(INSTALL_FILES) install

install-library: $(LIBRARY_FILES)
	$(Q)$(INSTALL_FILES) install library

uninstall:
	$(Q)$(INSTALL_FILES) uninstall

dist:
	$(Q)scripts/make-tarball sqlshield-$(VERSION) '$(DISTDIR)'

deb: $(BUILD)/sqlshield $(LIBRARY_FILES)
	$(Q)$(PRODUCT) $(call pass,SGX_MODE SGX_SDK LINENOISE_SRC) scripts/make-deb '$(DISTDIR)'
