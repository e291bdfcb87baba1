# SPDX-License-Identifier: GPL-2.0-or-later
#
# What zia, zia-link and zia-token share. A user includes "zia-common/NAME.h", puts $(ZIA_COMMON)
# before $(COMMON), and links Nettle. Only a user of host-key.h needs $(LIBNCR).

ZIA_COMMON := $(B)/userspace/zia-common/zia-common.a
ZIA_COMMON_SOURCES := $(wildcard userspace/zia-common/*.c)

C_SOURCES += $(ZIA_COMMON_SOURCES)

$(B)/userspace/zia-common/%: private FLAGS += -Ilib/include $(call pkg-cflags,nettle libsodium)
$(ZIA_COMMON): $(call objects,$(ZIA_COMMON_SOURCES))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^
