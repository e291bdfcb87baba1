# SPDX-License-Identifier: GPL-2.0-or-later

SUPPORT_LIBRARIES := $(addprefix tests/support/,anonymous pattern sieve)
C_SOURCES += $(SUPPORT_LIBRARIES:=.c)
TEST_TARGETS += $(SUPPORT_LIBRARIES:%=$(B)/%.so)

# Vector registers are saved in memory, where a search would find what they held.
$(B)/tests/support/pattern.%: private FLAGS += -mgeneral-regs-only
$(B)/tests/support/%.so: private LIBS += -shared
$(SUPPORT_LIBRARIES:%=$(B)/%.so): %.so: %.o
	$(LINK)

# What the tests take from Debian 13, whichever release this is.
DEBIAN_13 := $(B)/tests/support/debian-13
$(DEBIAN_13)/%: FORCE
	@mkdir -p $(@D)
	@root=$$(debian/depends/from-debian-13 $* $(DEBIAN_ARCH)) && ln -sfn "$$root" $@

C_SOURCES += tests/support/p11.c
$(B)/tests/support/p11.%: private FLAGS += $(call pkg-cflags,p11-kit-1)
