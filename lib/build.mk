# SPDX-License-Identifier: LGPL-2.1-or-later
#
# A user of the library adds -Ilib/include to its FLAGS and $(LIBNCR) to its prerequisites.

LIBNCR := $(B)/lib/libncr.so.1
LIBNCR_SOURCES := $(wildcard lib/*.c lib/der/*.c lib/store/*.c)
LIBNCR_PACKAGES := libnl-3.0 libtomcrypt libtommath nettle
LIBNCR_FLAGS := -Ilib/include -iquote lib -D_FILE_OFFSET_BITS=64 \
	$(call pkg-cflags,$(LIBNCR_PACKAGES))
LIBNCR_LIBS := $(call pkg-libs,$(LIBNCR_PACKAGES))

C_SOURCES += $(LIBNCR_SOURCES)
TARGETS += $(LIBNCR)

$(B)/lib/%: private FLAGS += $(LIBNCR_FLAGS)
$(LIBNCR): private LIBS += -shared -Wl,-soname,$(@F),--version-script=lib/libncr.map \
	-Wl,-Bsymbolic-functions $(LIBNCR_LIBS)
$(LIBNCR): $(call objects,$(LIBNCR_SOURCES)) lib/libncr.map
	$(LINK)

INSTALLS += install-libncr
install-libncr:
	$(Q)install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(LIBNCR)
	$(Q)ln -sf $(notdir $(LIBNCR)) '$(DESTDIR)$(LIBDIR)/libncr.so'
	$(Q)install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/ncr' $(wildcard lib/include/ncr/*.h)
	$(Q)$(call install-filled,lib/libncr.pc.in,$(LIBDIR)/pkgconfig)
