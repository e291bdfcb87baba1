# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(wildcard lsm/Kbuild),)
MODULES += lsm/netauth.ko
endif

# The program that loads the hooks embeds this object.
CLANG ?= clang
NETAUTH_HOOKS := $(B)/lsm/bpf/hooks.bpf.o
TARGETS += $(NETAUTH_HOOKS)

$(NETAUTH_HOOKS): lsm/bpf/hooks.bpf.c lsm/hooks/kfuncs.h lsm/build.mk
	$(call say,BPF)
	@mkdir -p $(@D)
	$(Q)$(CLANG) -target bpf -mcpu=v3 -O2 -g -fdebug-prefix-map='$(CURDIR)'=. \
		-idirafter $(SYSROOT)/usr/include/$(shell $(CC) -print-multiarch) \
		-Wall -Wextra -Werror -c -o $@ $<

INSTALLS += install-netauth-uapi
install-netauth-uapi:
	$(Q)install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/linux' lsm/include/uapi/linux/netauth.h
