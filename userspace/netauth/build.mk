# SPDX-License-Identifier: GPL-2.0-or-later

NETAUTH := $(B)/userspace/netauth/netauth
NETAUTH_SOURCES := $(filter-out userspace/netauth/portable/%, \
	$(wildcard userspace/netauth/*.c userspace/netauth/*/*.c))

C_SOURCES += $(NETAUTH_SOURCES) $(wildcard userspace/netauth/portable/*.c)
TARGETS += $(NETAUTH)
INSTALLS += install-netauth

$(B)/userspace/netauth/%: private FLAGS += -iquote . -Ilib/include -Ilib/netauth/include \
	-Ilsm/include/uapi -DHOOKS_OBJECT='"$(NETAUTH_HOOKS)"' \
	$(call pkg-cflags,libbpf libsodium p11-kit-1)
$(B)/userspace/netauth/hooks.o: $(NETAUTH_HOOKS)
# It uses the library's private parts too, and so takes its objects.
$(NETAUTH): private LIBS += $(call pkg-libs,libbpf) -lpam $(COMMON_LIBS)
$(NETAUTH): $(call objects,$(NETAUTH_SOURCES) $(LIBNETAUTH_SOURCES)) $(COMMON) $(LIBNCR)
	$(LINK)

# The client alone. Other systems build it with portable/build.
NETAUTH_PORTABLE := $(B)/userspace/netauth/portable/netauth
TARGETS += $(NETAUTH_PORTABLE)
$(NETAUTH_PORTABLE): private LIBS += $(call pkg-libs,libsodium p11-kit-1) -lunistring
$(NETAUTH_PORTABLE): \
		$(call objects,$(wildcard $(addprefix userspace/,$(file <userspace/netauth/portable/sources))))
	$(LINK)

NETAUTH_USER_UNITS := userspace/netauth/units/netauth-proxy@.service
NETAUTH_UNITS := $(filter-out $(NETAUTH_USER_UNITS),$(wildcard userspace/netauth/units/*))

install-netauth:
	$(Q)install -D -m 755 $(NETAUTH) '$(DESTDIR)$(BINDIR)/netauth'
	$(Q)install -D -m 755 $(NETAUTH_PORTABLE) '$(DESTDIR)$(dir $(BINDIR))libexec/netauth-portable'
	$(Q)$(call install-filled,$(NETAUTH_UNITS),$(SYSTEMD_UNIT_DIR))
	$(Q)$(call install-filled,$(NETAUTH_USER_UNITS),$(SYSTEMD_USER_UNIT_DIR))
	$(Q)install -D -m 644 userspace/netauth/serve/pam.conf '$(DESTDIR)$(PAM_DIR)/netauth'
