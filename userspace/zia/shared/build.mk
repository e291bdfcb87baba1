# SPDX-License-Identifier: GPL-2.0-or-later
#
# What zia, zia-link and zia-token share. A user includes "zia/shared/NAME.h", puts $(ZIA_SHARED)
# before $(COMMON), and links Nettle. Only a user of host-key.h needs $(LIBNCR).

ZIA_SHARED := $(B)/userspace/zia/shared/shared.a
ZIA_SHARED_SOURCES := $(wildcard userspace/zia/shared/*.c)

C_SOURCES += $(ZIA_SHARED_SOURCES)

$(B)/userspace/zia/shared/%: private FLAGS += -Ilib/include $(call pkg-cflags,nettle libsodium)
$(ZIA_SHARED): $(call objects,$(ZIA_SHARED_SOURCES))
	$(ARCHIVE)
