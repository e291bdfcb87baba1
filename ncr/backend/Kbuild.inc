# SPDX-License-Identifier: GPL-2.0-only
#
# The arithmetic back end's part of ncr/Kbuild. libraries/prepare has filled backend/imported.

BACKEND := $(src)/backend
BACKEND_ARCH := $(if $(CONFIG_ARM64),arm64,x86_64)
include $(BACKEND)/objects.mk

ncr-y += $(BACKEND_OBJECTS:%=backend/%)

search-paths := $(call backend-flags,$(BACKEND)/imported) -I$(BACKEND)/imported/include
asflags-y += $(search-paths)
$(foreach object,$(OWN_OBJECTS),$(eval CFLAGS_backend/$(object) += $(search-paths)))
$(foreach object,$(LATTICE_OBJECTS), \
	$(eval CFLAGS_backend/$(object) += $(search-paths) $(CC_FLAGS_FPU) $(LATTICE_FLAGS)) \
	$(eval CFLAGS_REMOVE_backend/$(object) += $(CC_FLAGS_NO_FPU)))

# Kbuild does not track system headers.
$(addprefix $(obj)/backend/,$(OWN_OBJECTS) $(LATTICE_OBJECTS)): \
	$(wildcard $(BACKEND)/imported/include/stdint.h)
