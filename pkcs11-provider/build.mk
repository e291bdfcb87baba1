# SPDX-License-Identifier: LGPL-2.1-or-later

PKCS11_SOURCES := $(wildcard pkcs11-provider/*.c)
PKCS11_MODULE := $(B)/pkcs11-provider/ncr-pkcs11.so
PKCS11_VERSION := $(subst ., ,$(VERSION))

C_SOURCES += $(PKCS11_SOURCES)
TARGETS += $(PKCS11_MODULE)
INSTALLS += install-pkcs11

$(B)/pkcs11-provider/%: private FLAGS += -Ilib/include $(call pkg-cflags,p11-kit-1) \
	-DVERSION_MAJOR=$(word 1,$(PKCS11_VERSION)) -DVERSION_MINOR=$(word 2,$(PKCS11_VERSION))

# -Bsymbolic keeps another module's C_ functions out of our function lists.
$(PKCS11_MODULE): private LIBS += -shared \
	-Wl,-Bsymbolic,--version-script=pkcs11-provider/exports.map
$(PKCS11_MODULE): $(call objects,$(PKCS11_SOURCES)) $(LIBNCR) pkcs11-provider/exports.map
	$(LINK)

install-pkcs11:
	$(call say,INSTALL,$(notdir $(PKCS11_MODULE)))
	$(Q)install -D -m 644 -t '$(DESTDIR)$(P11_MODULE_DIR)' $(PKCS11_MODULE)
	$(Q)install -D -m 644 -t '$(DESTDIR)$(P11_CONFIG_DIR)' pkcs11-provider/ncr.module
	$(Q)install -D -m 644 -t '$(DESTDIR)$(DATADIR)/ncr' pkcs11-provider/nginx-openssl.cnf
ifneq ($(PREFIX),/usr)
	$(Q)sed -i 's|^module: |&$(P11_MODULE_DIR)/|' '$(DESTDIR)$(P11_CONFIG_DIR)/ncr.module'
endif
