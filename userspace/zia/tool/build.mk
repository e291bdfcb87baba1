# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_TOOL := $(B)/userspace/zia/zia
ZIA_TOOL_SOURCES := $(wildcard userspace/zia/tool/*.c userspace/zia/tool/*/*.c)

C_SOURCES += $(ZIA_TOOL_SOURCES)
TARGETS += $(ZIA_TOOL)
INSTALLS += install-zia

$(B)/userspace/zia/tool/%: private FLAGS += $(ZIA_VOLUME_FLAGS) $(ZIA_ATTEST_FLAGS)
$(B)/userspace/zia/tool/home/%: private FLAGS += -DUSER_UNIT_DIR='"$(SYSTEMD_USER_UNIT_DIR)"'
$(ZIA_TOOL): private LIBS += $(TPM_LIBS) $(ZIA_ATTEST_LIBS) $(call pkg-libs,libgcrypt liblzma mount) \
	$(COMMON_LIBS)
$(ZIA_TOOL): $(call objects,$(ZIA_TOOL_SOURCES)) $(ZIA_VOLUME) $(ZIA_ATTEST) $(ZIA_SHARED) \
		$(COMMON) $(LIBNCR)
	$(LINK)

install-zia:
	$(Q)install -D -m 755 $(ZIA_TOOL) '$(DESTDIR)$(BINDIR)/zia'
	$(Q)install -d '$(DESTDIR)$(SBINDIR)'
	$(Q)ln -sfr '$(DESTDIR)$(BINDIR)/zia' '$(DESTDIR)$(SBINDIR)/mount.zia'
	$(Q)$(call install-filled,$(wildcard userspace/zia/tool/*.service),$(SYSTEMD_USER_UNIT_DIR))
