# SPDX-License-Identifier: GPL-2.0-only

MODULES += zia/zia.ko

INSTALLS += install-zia-uapi
install-zia-uapi:
	$(Q)install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/linux' zia/include/uapi/linux/zia.h
