# SPDX-License-Identifier: GPL-2.0-or-later

PAM_ZIA := $(B)/userspace/zia/pam/pam_zia.so

C_SOURCES += userspace/zia/pam/pam_zia.c
TARGETS += $(PAM_ZIA)
INSTALLS += install-pam-zia

$(B)/userspace/zia/pam/%: private FLAGS += -Ilib/include -Izia/include/uapi
$(PAM_ZIA): private LIBS += -shared -Wl,--version-script=userspace/zia/pam/pam_zia.map -lpam
$(PAM_ZIA): $(call objects,$(addprefix userspace/zia/,pam/pam_zia.c shared/unlock-request.c shared/terms.c)) \
		$(LIBNCR) userspace/zia/pam/pam_zia.map
	$(LINK)

install-pam-zia:
	$(Q)install -D -m 644 -t '$(DESTDIR)$(LIBDIR)/security' $(PAM_ZIA)
	$(Q)install -D -m 644 userspace/zia/pam/pam-config '$(DESTDIR)$(DATADIR)/pam-configs/zia'
