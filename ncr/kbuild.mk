# SPDX-License-Identifier: GPL-2.0-or-later
#
# Builds MODULES, and TEST_MODULES, which are never installed, in one run of Kbuild, so that they
# can use each other's symbols. Linux 6.12 writes beside the sources, hence the tree of links.

STOCK_KERNEL := kernel$(KERNEL_FLAVOUR:%=-%)
KDIR ?= $(CACHE)/$(STOCK_KERNEL)/headers
KERNEL_RELEASE = $(shell cut -d'"' -f2 '$(KDIR)/include/generated/utsrelease.h')
MODULE_DIR ?= /usr/lib/modules/$(KERNEL_RELEASE)/updates

MODULE_FOLDERS := $(sort $(dir $(MODULES) $(TEST_MODULES)))
MODULE_FILES := $(if $(MODULE_FOLDERS),$(shell find $(MODULE_FOLDERS) -type f -not -name '.*'))

# Against the guest's stock kernel any warning is an error. A user's kernel may warn as it likes.
KBUILD_STRICT = $(if $(filter $(CACHE)/kernel/headers,$(KDIR)),W=1 KCFLAGS=-Werror)

# $(call kbuild,ARGUMENTS). Variables on our own command line must not reach Kbuild.
kbuild = MAKEFLAGS='$(filter -j% --jobserver% --no-print-directory,$(MAKEFLAGS))' \
	$(MAKE) $(if $(V),V=1) -C '$(KDIR)' M='$(abspath $(KBUILD))' $(KBUILD_ARGS) \
	$(KBUILD_STRICT) $(CROSS_COMPILE:%=CROSS_COMPILE=%) $1

# Rewritten only when the headers or the set of source files change.
$(KBUILD)/configuration: FORCE
	$(if $(word 2,$(subst :, ,$(CURDIR)$(KDIR))), \
		$(error Kbuild allows no space or colon in a path; move $(CURDIR) or $(KDIR)))
	@[ '$(KDIR)' != '$(CACHE)/$(STOCK_KERNEL)/headers' ] || \
		debian/depends/cached $(STOCK_KERNEL) debian/depends/fetch-kernel $(KERNEL_FLAVOUR) >/dev/null
	@[ -f '$(KDIR)/Module.symvers' ] || { echo 'KDIR: no kernel headers in $(KDIR);' \
		"install linux-headers-$$(uname -r)" >&2; false; }
	@mkdir -p $(@D)
	@{ echo '$(CURDIR) $(KDIR) $(MODULE_FILES)'; cat '$(KDIR)/include/generated/utsrelease.h'; } \
		>$@.$$$$; if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(KBUILD)/built: $(KBUILD)/configuration $(MODULE_FILES) $(KBUILD_INPUTS)
	@find $(@D) -xtype l -delete
	@$(foreach folder,$(MODULE_FOLDERS), \
		mkdir -p $(@D)/$(folder) && cp -rsfT '$(abspath $(folder))' $(@D)/$(folder) &&) true
	@echo 'obj-m := $(MODULE_FOLDERS)' >$(@D)/Kbuild
	+$(Q)$(call kbuild,modules) 2>$(@D)/warnings; \
		status=$$?; cat $(@D)/warnings >&2; exit $$status
	@touch $@

.PHONY: modules install-modules
modules: $(if $(MODULE_FOLDERS),$(KBUILD)/built)

# Symbols and BTF are kept. The rest of the debugging data is most of the file.
install-modules: modules
	$(Q)install -D -m 644 -t '$(DESTDIR)$(MODULE_DIR)' $(addprefix $(KBUILD)/,$(MODULES))
	$(Q)cd '$(DESTDIR)$(MODULE_DIR)' && $(CROSS_COMPILE)strip --strip-debug $(notdir $(MODULES))
ifeq ($(DESTDIR),)
	$(Q)/sbin/depmod $(KERNEL_RELEASE)
endif

DKMS_DIR = $(DESTDIR)$(PREFIX)/src/ncr-$(VERSION)
DKMS_FILES = $(filter-out %build.mk lsm/bpf/%,$(filter $(addsuffix %,$(dir $(MODULES))), \
	$(filter %.c %.h %.S %.mk %/Kbuild %/Kbuild.inc,$(MODULE_FILES))))

# All that the modules are built from, the libraries included, so that DKMS needs no network.
install-dkms: $(KBUILD_INPUTS)
	$(Q)rm -rf '$(DKMS_DIR)' && install -d '$(DKMS_DIR)'
	$(Q)cp --parents -t '$(DKMS_DIR)' $(DKMS_FILES)
	$(Q)cp -r $(IMPORTED) '$(DKMS_DIR)/$(BACKEND)'
	$(Q)find '$(DKMS_DIR)/$(BACKEND)/imported' -type f \( -name '*.o' -o -name '.*' \) -delete
	$(Q)echo 'obj-m := $$(NCR_FOLDERS)' >'$(DKMS_DIR)/Kbuild'
	$(Q)install -t '$(DKMS_DIR)' debian/dkms-build
	$(Q)$(call install-filled,debian/dkms.conf.in,$(PREFIX)/src/ncr-$(VERSION))
	$(Q)chmod -R u=rwX,go=rX '$(DKMS_DIR)'

ifdef DKMS
INSTALLS += install-dkms
else
TARGETS += modules
INSTALLS += install-modules
endif
