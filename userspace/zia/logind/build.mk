# SPDX-License-Identifier: GPL-2.0-or-later

ZIA_LOGIND := $(B)/userspace/zia-logind/zia-logind
ZIA_LOGIND_SOURCES := $(wildcard userspace/zia/logind/*.c)

C_SOURCES += $(ZIA_LOGIND_SOURCES)
TARGETS += $(ZIA_LOGIND)
INSTALLS += install-zia-logind

$(B)/userspace/zia/logind/%: private FLAGS += $(ZIA_VOLUME_FLAGS)
$(ZIA_LOGIND): private LIBS += $(call pkg-libs,libsystemd mount) $(COMMON_LIBS)
$(ZIA_LOGIND): $(call objects,$(ZIA_LOGIND_SOURCES)) $(ZIA_VOLUME) $(COMMON)
	$(LINK)

install-zia-logind:
	$(Q)install -D -m 755 $(ZIA_LOGIND) '$(DESTDIR)$(BINDIR)/zia-logind'
	$(Q)$(call install-filled,userspace/zia/logind/zia-logind.service,$(SYSTEMD_USER_UNIT_DIR))
