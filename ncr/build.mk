# SPDX-License-Identifier: GPL-2.0-only
#
# A folder with a Kbuild file adds its module to MODULES. Kbuild runs in $(KBUILD), a tree of links
# to the sources, so $(src) and $(obj) in ncr/Kbuild are both $(KBUILD)/ncr. Files that must be
# generated before it runs go below $(KBUILD) and are added to KBUILD_INPUTS; variables that it
# needs are added to KBUILD_ARGS as NAME=VALUE.

ifneq ($(wildcard ncr/Kbuild),)
MODULES += ncr/ncr.ko
endif

INSTALLS += install-uapi
install-uapi:
	$(Q)$(foreach header,$(wildcard ncr/include/uapi/linux/*.h), \
		install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/linux' $(header);)
