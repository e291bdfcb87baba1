# SPDX-License-Identifier: GPL-2.0-or-later

HELP += 'deb: build the Debian packages into $(B)/deb, and check them with lintian' \
	'debian-13: run make GOAL=... inside a Debian 13 tree; likewise debian-12'

.PHONY: deb debian-12 debian-13

deb: packages-deb
	$(Q)MAKEFLAGS= debian/build-debs $(B)/deb

debian-12 debian-13: debian-%: packages-install
	$(Q)MAKEFLAGS= debian/depends/in-debian $* make $(GOAL)
