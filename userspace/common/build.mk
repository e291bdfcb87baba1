# SPDX-License-Identifier: GPL-2.0-or-later
#
# What the programs share. A user includes "common/NAME.h", and adds $(COMMON) to its prerequisites,
# after its own objects and archives, and $(COMMON_LIBS) to its LIBS. Only a user of kernel.h or
# stores.h needs $(LIBNCR) too.

COMMON := $(B)/userspace/common/common.a
COMMON_SOURCES := $(wildcard userspace/common/*.c)
COMMON_LIBS := $(call pkg-libs,nettle libsodium) -lunistring -lzxcvbn -lm

C_SOURCES += $(COMMON_SOURCES)

$(B)/userspace/%: private FLAGS += -iquote userspace
$(B)/userspace/common/%: private FLAGS += -Ilib/include -DVERSION='"$(VERSION)"' \
	$(call pkg-cflags,nettle libsodium)
$(COMMON): $(call objects,$(COMMON_SOURCES))
	$(ARCHIVE)
