# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each program gets a copy, since each is in a package of its own.

COMPLETED := ncrtool netauth zia zia-token
INSTALLS += install-completion

install-completion:
	$(Q)for name in $(COMPLETED); do install -D -m 644 userspace/completion/ncr.bash \
		'$(DESTDIR)$(DATADIR)/bash-completion/completions/'$$name || exit; done
