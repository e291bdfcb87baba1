# SPDX-License-Identifier: GPL-2.0-only
#
# For each module's Kbuild. Stable kernels take in later interfaces, so a version tells too little.
#
# $(call probe,NAME,HEADER,PATTERN) gives -DHAVE_NAME if that header of the kernel matches. The
# pattern is Perl's, and may span lines. Write \W for a comma or a parenthesis.
probe = $(shell grep -Pzqs '$(strip $3)' $(srctree)/include/$(strip $2) && echo -DHAVE_$1)

# For <ncr/vectors.h>.
ccflags-y += $(call probe,VECTORS_IN_TASK, ../arch/arm64/include/asm/processor.h, \
	user_fpsimd_state\s+kernel_fpsimd_state)
