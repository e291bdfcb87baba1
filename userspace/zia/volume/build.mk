# SPDX-License-Identifier: GPL-2.0-or-later
#
# Volumes as user space sees them: lower trees, and the mount table. A user puts $(ZIA_VOLUME)
# before $(ZIA_SHARED), and links libgcrypt and libmount.

ZIA_VOLUME := $(B)/userspace/zia/volume/volume.a
ZIA_VOLUME_SOURCES := $(wildcard userspace/zia/volume/*.c)
ZIA_VOLUME_FLAGS := -Ilib/include -Izia/include -Izia/include/uapi -D_FILE_OFFSET_BITS=64 \
	$(call pkg-cflags,nettle libsodium libgcrypt mount)

C_SOURCES += $(ZIA_VOLUME_SOURCES)

$(B)/userspace/zia/volume/%: private FLAGS += $(ZIA_VOLUME_FLAGS)
$(ZIA_VOLUME): $(call objects,$(ZIA_VOLUME_SOURCES))
	$(ARCHIVE)
