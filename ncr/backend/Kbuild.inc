# SPDX-License-Identifier: GPL-2.0-only
#
# The arithmetic back end's part of ncr/Kbuild. WOLFSSL names a directory that wolf/prepare filled.

include $(src)/backend/objects.mk

ncr-y += $(addprefix backend/,$(BACKEND_OBJECTS) $(WOLF_OBJECTS))

wolf-flags := $(call wolf-flags,$(src)/backend,$(WOLFSSL))
$(foreach object,$(WOLF_OBJECTS),$(eval CFLAGS_backend/$(object) += $(wolf-flags)))
AFLAGS_backend/wolf/sp_asm.o += $(wolf-flags)

# Kbuild does not track system headers.
$(addprefix $(obj)/backend/,$(WOLF_OBJECTS)): $(wildcard $(WOLFSSL)/wolfcrypt/src/*)
