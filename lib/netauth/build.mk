# SPDX-License-Identifier: LGPL-2.1-or-later
#
# A user of the library adds -Ilib/netauth/include to its FLAGS, and $(LIBNETAUTH) and $(LIBNCR) to
# its prerequisites.

LIBNETAUTH := $(B)/lib/netauth/libnetauth.so.1
LIBNETAUTH_SOURCES := $(wildcard lib/netauth/*.c)

C_SOURCES += $(LIBNETAUTH_SOURCES)
TARGETS += $(LIBNETAUTH)

$(B)/lib/netauth/%: private FLAGS += -Ilib/netauth/include -Ilsm/include/uapi
$(LIBNETAUTH): private LIBS += -shared -Wl,-Bsymbolic-functions \
	-Wl,-soname,$(@F),--version-script=lib/netauth/libnetauth.map
$(LIBNETAUTH): $(call objects,$(LIBNETAUTH_SOURCES)) $(LIBNCR) lib/netauth/libnetauth.map
	$(LINK)

INSTALLS += install-libnetauth
install-libnetauth:
	$(Q)install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(LIBNETAUTH)
	$(Q)ln -sf $(notdir $(LIBNETAUTH)) '$(DESTDIR)$(LIBDIR)/libnetauth.so'
	$(Q)install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' lib/netauth/include/netauth.h
	$(Q)$(call install-filled,lib/netauth/libnetauth.pc.in,$(LIBDIR)/pkgconfig)
