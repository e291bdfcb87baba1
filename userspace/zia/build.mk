# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_TOOL := $(B)/userspace/zia/zia
ZIA_LOGIND := $(B)/userspace/zia/logind/zia-logind
ZIA_LOGIND_SOURCES := $(wildcard userspace/zia/logind/*.c)
ZIA_TOOL_SOURCES := $(filter-out $(ZIA_LOGIND_SOURCES), \
	$(wildcard userspace/zia/*.c userspace/zia/*/*.c))

C_SOURCES += $(ZIA_TOOL_SOURCES) $(ZIA_LOGIND_SOURCES)
TARGETS += $(ZIA_TOOL) $(ZIA_LOGIND)
INSTALLS += install-zia

$(B)/userspace/zia/%: private FLAGS += -Ilib/include -Izia/include/uapi -D_FILE_OFFSET_BITS=64 \
	$(call pkg-cflags,nettle libsodium)
$(ZIA_TOOL): private LIBS += $(ATTEST_LIBS) $(call pkg-libs,nettle) $(COMMON_LIBS)
$(ZIA_TOOL): $(call objects,$(ZIA_TOOL_SOURCES)) $(ATTEST_COMMANDS) $(ZIA_COMMON) $(COMMON) $(LIBNCR)
	$(LINK)

$(ZIA_LOGIND): private LIBS += $(call pkg-libs,libsystemd) $(COMMON_LIBS)
$(ZIA_LOGIND): $(call objects,$(ZIA_LOGIND_SOURCES) userspace/zia/mounts.c) $(COMMON)
	$(LINK)

install-zia:
	$(Q)install -D -m 755 $(ZIA_TOOL) '$(DESTDIR)$(BINDIR)/zia'
	$(Q)install -d '$(DESTDIR)$(SBINDIR)'
	$(Q)ln -sfr '$(DESTDIR)$(BINDIR)/zia' '$(DESTDIR)$(SBINDIR)/mount.zia'
	$(Q)install -m 755 $(ZIA_LOGIND) '$(DESTDIR)$(BINDIR)/zia-logind'
	$(Q)$(call install-filled,$(wildcard userspace/zia/*.service),$(SYSTEMD_USER_UNIT_DIR))
