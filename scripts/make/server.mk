# What `make install` adds for a server. A configuration that is there already is kept.

SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),,$(PREFIX))/etc
SERVER_CONFIG = $(SYSCONFDIR)/sqlshield/server.ini

.PHONY: install-server
install: install-server
install-server:
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man5 man/sqlshield.ini.5
	test -e $(DESTDIR)$(SERVER_CONFIG) || install -D -m 644 configs/server.ini $(DESTDIR)$(SERVER_CONFIG)
	sed 's|/usr/local/bin/|$(PREFIX)/bin/|; s|/usr/local/etc/|$(SYSCONFDIR)/|' configs/sqlshield.service | \
		install -D -m 644 /dev/stdin $(DESTDIR)$(PREFIX)/lib/systemd/system/sqlshield.service
