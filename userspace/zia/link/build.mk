# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_LINK := $(B)/userspace/zia-link/zia-link
ZIA_LINK_SOURCES := $(wildcard userspace/zia/link/*.c)

C_SOURCES += $(ZIA_LINK_SOURCES)
TARGETS += $(ZIA_LINK)
INSTALLS += install-zia-link

$(B)/userspace/zia/link/%: private FLAGS += -Ilib/include -DVERSION='"$(VERSION)"' -pthread \
	$(call pkg-cflags,nettle libsodium)
$(ZIA_LINK): private LIBS += $(COMMON_LIBS) -pthread
$(ZIA_LINK): $(call objects,$(ZIA_LINK_SOURCES)) $(ZIA_SHARED) $(COMMON) $(LIBNCR)
	$(LINK)

install-zia-link:
	$(Q)install -D -m 755 $(ZIA_LINK) '$(DESTDIR)$(BINDIR)/zia-link'
	$(Q)$(call install-filled,$(wildcard userspace/zia/link/*.service),$(SYSTEMD_UNIT_DIR))
