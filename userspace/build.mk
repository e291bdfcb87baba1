# SPDX-License-Identifier: GPL-2.0-or-later

KEYFILE_SOURCES := $(wildcard userspace/ncrtool/keyfile/*.c)
KEYFILE_LIBS := $(call pkg-libs,nettle libsodium libtomcrypt gmp) -lunistring
NCRTOOL_SOURCES := $(wildcard userspace/ncrtool/*.c userspace/ncrtool/softhsm/*.c) $(KEYFILE_SOURCES)
NCRTOOL := $(B)/userspace/ncrtool/ncrtool

C_SOURCES += $(NCRTOOL_SOURCES)
TARGETS += $(NCRTOOL)
INSTALLS += install-ncrtool

$(B)/userspace/ncrtool/%: private FLAGS += -iquote . -Ilib/include -DVERSION='"$(VERSION)"' \
	-DP11_MODULE_DIR='"$(P11_MODULE_DIR)"' \
	$(call pkg-cflags,gnutls p11-kit-1 nettle libsodium libtomcrypt gmp)
$(NCRTOOL): private LIBS += $(call pkg-libs,gnutls) $(KEYFILE_LIBS)
$(NCRTOOL): $(call objects,$(NCRTOOL_SOURCES) lib/der/ber.c) $(COMMON) $(LIBNCR)
	$(LINK)

install-ncrtool:
	$(Q)install -D -m 755 $(NCRTOOL) '$(DESTDIR)$(BINDIR)/ncrtool'
	$(Q)$(call install-filled,userspace/units/ncr.service,$(SYSTEMD_UNIT_DIR))
	$(Q)install -D -m 644 -t '$(DESTDIR)$(UDEV_RULES_DIR)' userspace/units/60-ncr.rules
	$(Q)install -D -m 755 debian/kernel-hook '$(DESTDIR)$(DATADIR)/ncr/kernel-hook'
