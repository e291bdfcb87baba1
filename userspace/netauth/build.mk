# SPDX-License-Identifier: GPL-2.0-or-later

NETAUTH := $(B)/userspace/netauth/netauth
NETAUTH_SOURCES := $(wildcard userspace/netauth/*.c userspace/netauth/policy/*.c)

C_SOURCES += $(NETAUTH_SOURCES)
TARGETS += $(NETAUTH)
INSTALLS += install-netauth

$(B)/userspace/netauth/%: private FLAGS += -iquote . -Ilib/include -Ilib/netauth/include \
	-Ilsm/include/uapi -DHOOKS_OBJECT='"$(NETAUTH_HOOKS)"' $(call pkg-cflags,libbpf libsodium)
$(B)/userspace/netauth/hooks.o: $(NETAUTH_HOOKS)
# It uses the library's private parts too, and so takes its objects.
$(NETAUTH): private LIBS += $(call pkg-libs,libbpf) $(COMMON_LIBS)
$(NETAUTH): $(call objects,$(NETAUTH_SOURCES) $(LIBNETAUTH_SOURCES)) $(COMMON) $(LIBNCR)
	$(LINK)

NETAUTH_USER_UNITS := userspace/netauth/units/netauth-proxy@.service
NETAUTH_UNITS := $(filter-out $(NETAUTH_USER_UNITS),$(wildcard userspace/netauth/units/*))

install-netauth:
	$(Q)install -D -m 755 $(NETAUTH) '$(DESTDIR)$(BINDIR)/netauth'
	$(Q)$(call install-filled,$(NETAUTH_UNITS),$(SYSTEMD_UNIT_DIR))
	$(Q)$(call install-filled,$(NETAUTH_USER_UNITS),$(SYSTEMD_USER_UNIT_DIR))
