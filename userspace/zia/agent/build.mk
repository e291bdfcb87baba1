# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_AGENT := $(B)/userspace/zia-attest/zia-attest
ZIA_AGENT_SOURCES := $(wildcard userspace/zia/agent/*.c)
INITRAMFS_DIR := $(DATADIR)/initramfs-tools

C_SOURCES += $(ZIA_AGENT_SOURCES)
TARGETS += $(ZIA_AGENT)
INSTALLS += install-attest

$(B)/userspace/zia/agent/%: private FLAGS += $(ZIA_ATTEST_FLAGS)
$(ZIA_AGENT): private LIBS += $(TPM_LIBS) $(ZIA_ATTEST_LIBS) $(COMMON_LIBS)
$(ZIA_AGENT): $(call objects,$(ZIA_AGENT_SOURCES)) $(ZIA_ATTEST) $(ZIA_SHARED) $(COMMON) $(LIBNCR)
	$(LINK)

install-attest:
	$(Q)install -D -m 755 $(ZIA_AGENT) '$(DESTDIR)$(BINDIR)/zia-attest'
	$(Q)install -D -m 644 userspace/zia/agent/ima-policy '$(DESTDIR)$(IMA_POLICY)'
	$(Q)install -D -m 755 userspace/zia/agent/initramfs-hook \
		'$(DESTDIR)$(INITRAMFS_DIR)/hooks/zia'
	$(Q)install -D -m 755 userspace/zia/agent/initramfs-script \
		'$(DESTDIR)$(INITRAMFS_DIR)/scripts/init-top/00-zia'
	$(Q)$(call install-filled,userspace/zia/agent/zia-attest.service,$(SYSTEMD_UNIT_DIR))
