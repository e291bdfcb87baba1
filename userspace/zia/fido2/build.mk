# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_FIDO2 := $(B)/userspace/zia-fido2/zia-fido2
ZIA_FIDO2_SOURCES := $(wildcard userspace/zia/fido2/*.c)

C_SOURCES += $(ZIA_FIDO2_SOURCES)
TARGETS += $(ZIA_FIDO2)
INSTALLS += install-zia-fido2

$(B)/userspace/zia/fido2/%: private FLAGS += -Ilib/include $(call pkg-cflags,libfido2 libsodium)
$(ZIA_FIDO2): private LIBS += $(call pkg-libs,libfido2) $(COMMON_LIBS)
$(ZIA_FIDO2): $(call objects,$(ZIA_FIDO2_SOURCES)) $(ZIA_SHARED) $(COMMON) $(LIBNCR)
	$(LINK)

install-zia-fido2:
	$(Q)install -D -m 755 $(ZIA_FIDO2) '$(DESTDIR)$(BINDIR)/zia-fido2'
