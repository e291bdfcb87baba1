# SPDX-License-Identifier: GPL-2.0-or-later
#
# The token runs on any Linux device, so it links nothing that needs our modules.

ZIA_TOKEN := $(B)/userspace/zia-token/zia-token
ZIA_TOKEN_SOURCES := $(wildcard userspace/zia/token/*.c)

C_SOURCES += $(ZIA_TOKEN_SOURCES)
TARGETS += $(ZIA_TOKEN)
INSTALLS += install-zia-token

$(B)/userspace/zia/token/%: private FLAGS += $(call pkg-cflags,nettle libsodium)
$(ZIA_TOKEN): private LIBS += $(ZIA_ATTEST_LIBS) $(call pkg-libs,nettle) $(COMMON_LIBS)
$(ZIA_TOKEN): $(call objects,$(ZIA_TOKEN_SOURCES)) $(ZIA_ATTEST) $(ZIA_SHARED) $(COMMON)
	$(LINK)

install-zia-token: $(ZIA_TOKEN)
	$(Q)install -D -m 755 $(ZIA_TOKEN) '$(DESTDIR)$(BINDIR)/zia-token'
	$(Q)$(call install-filled,userspace/zia/token/zia-token.service,$(SYSTEMD_USER_UNIT_DIR))
	$(Q)$(call install-filled,userspace/zia/token/zia-token@.service,$(SYSTEMD_UNIT_DIR))
