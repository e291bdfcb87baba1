# SPDX-License-Identifier: GPL-2.0-or-later

HELP += 'deb: build the Debian packages into $(B)/deb, and check them with lintian (ARCH=arm64, armhf)' \
	'debian-13: run make GOAL=... inside a Debian 13 tree; likewise debian-12'

.PHONY: install-zia-token-package deb debian-12 debian-13

deb: packages-deb
	$(Q)MAKEFLAGS= debian/build-debs $(B)/deb $(if $(SYSROOT),$(ARCH) $(SYSROOT))

debian-12 debian-13: debian-%: packages-install
	$(Q)MAKEFLAGS= debian/depends/in-debian $* make $(GOAL)

# All that there is for armhf.
install-zia-token-package: install-zia-token $(MAN)/zia-token.1
	$(Q)install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(MAN)/zia-token.1
	$(Q)install -D -m 644 userspace/completion/ncr.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/zia-token'
