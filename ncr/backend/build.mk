# SPDX-License-Identifier: GPL-2.0-only
#
# The libraries are fetched, or come from the unpacked crate AWS_LC_SYS.

BACKEND := ncr/backend
BACKEND_ARCH := $(DEBIAN_ARCH:amd64=x86_64)
include $(BACKEND)/objects.mk

IMPORTED := $(KBUILD)/$(BACKEND)/imported
KBUILD_INPUTS += $(IMPORTED).prepared

# Holds the path of the crate in use, and is rewritten only when that becomes another.
$(IMPORTED).origin: FORCE
	@mkdir -p $(@D)
	@origin=$$(AWS_LC_SYS='$(AWS_LC_SYS)' $(BACKEND)/libraries/fetch) && \
		{ echo "$$origin" | cmp -s - $@ || echo "$$origin" >$@; }

$(IMPORTED).prepared: $(IMPORTED).origin $(BACKEND)/libraries/prepare \
		$(BACKEND)/objects.mk $(BACKEND)/$(BACKEND_ARCH)/objects.mk
	$(call say,GEN,$(IMPORTED))
	$(Q)$(BACKEND)/libraries/prepare "$$(cat $<)" $(IMPORTED) $(ASSEMBLY:=.S)
	@touch $@
