# SPDX-License-Identifier: GPL-2.0-or-later

# mount(8) looks for its helpers in /sbin, which is /usr/sbin.
SBINDIR ?= $(PREFIX)/sbin

ZIA_TOOL := $(B)/userspace/zia/zia
ZIA_TOOL_SOURCES := $(wildcard userspace/zia/*.c userspace/zia/*/*.c)

C_SOURCES += $(ZIA_TOOL_SOURCES)
TARGETS += $(ZIA_TOOL)
INSTALLS += install-zia

$(B)/userspace/zia/%: private FLAGS += -Ilib/include -Izia/include/uapi -D_FILE_OFFSET_BITS=64 \
	$(call pkg-cflags,nettle libsodium)
$(ZIA_TOOL): private LIBS += $(ATTEST_LIBS) $(call pkg-libs,nettle) $(COMMON_LIBS)
$(ZIA_TOOL): $(call objects,$(ZIA_TOOL_SOURCES)) $(ATTEST_COMMANDS) $(ZIA_COMMON) $(COMMON) $(LIBNCR)
	$(LINK)

install-zia:
	$(Q)install -D -m 755 $(ZIA_TOOL) $(DESTDIR)$(BINDIR)/zia
	$(Q)install -d $(DESTDIR)$(SBINDIR)
	$(Q)ln -sfr $(DESTDIR)$(BINDIR)/zia $(DESTDIR)$(SBINDIR)/mount.zia
