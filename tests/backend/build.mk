# SPDX-License-Identifier: GPL-2.0-or-later
#
# ncr/backend/ as a library of the host, compiled as nearly as possible as the kernel compiles it.

include ncr/backend/objects.mk

HOST_SUITES += backend

NATIVE := $(B)/tests/backend/native
NATIVE_SOURCES := $(wildcard tests/backend/native/*.c)
NATIVE_OBJECTS := $(addprefix $(NATIVE)/ncr/,$(BACKEND_OBJECTS) $(WOLF_OBJECTS))
NATIVE_FLAGS := -std=gnu11 -O2 -g -Wall -Werror -fPIC -fno-semantic-interposition \
	-mno-red-zone -mgeneral-regs-only -fno-strict-aliasing -fno-strict-overflow \
	-Wa,--noexecstack -I$(NATIVE)/include

C_SOURCES += $(NATIVE_SOURCES)
TEST_TARGETS += $(NATIVE)/backend.so

$(NATIVE)/include/made: $(wildcard ncr/backend/*.[ch] ncr/backend/wolf/*.h) \
		ncr/backend/wolf/mend-asm.awk tests/backend/native/kernel.h
	@rm -rf $(@D) && mkdir -p $(@D)/asm/fpu $(@D)/crypto $(@D)/linux/sched
	@grep -ohE '<(asm|crypto|linux)/[a-z0-9_/]+\.h>' $(filter ncr/%,$^) | tr -d '<>' | sort -u | \
		xargs -I{} ln -sr tests/backend/native/kernel.h $(@D)/{}
	@touch $@

$(NATIVE_OBJECTS): $(NATIVE)/include/made tests/backend/build.mk
$(addprefix $(NATIVE)/ncr/,$(WOLF_OBJECTS)): $(WOLFSSL)/prepared
$(NATIVE)/ncr/%: private FLAGS := $(NATIVE_FLAGS)
$(NATIVE)/ncr/wolf/%: private FLAGS += $(call wolf-flags,ncr/backend,$(WOLFSSL)) \
	'-D__visible=__attribute__((externally_visible))'

$(NATIVE)/ncr/%.o: ncr/backend/%.c
	$(COMPILE)
$(NATIVE)/ncr/%.o: ncr/backend/%.S
	$(COMPILE)

$(call objects,$(NATIVE_SOURCES)): | packages-test
$(call objects,$(NATIVE_SOURCES)): private FLAGS += -mno-red-zone -mgeneral-regs-only
$(NATIVE)/backend.so: private LIBS += -shared -Wl,-Bsymbolic -lcrypto
$(NATIVE)/backend.so: $(NATIVE_OBJECTS) $(call objects,$(NATIVE_SOURCES))
	$(LINK)

C_SOURCES += tests/backend/sign-loop.c
TEST_TARGETS += $(B)/tests/backend/sign-loop
$(B)/tests/backend/sign-loop.%: private FLAGS += -Ilib/include
$(B)/tests/backend/sign-loop: %: %.o $(LIBNCR)
	$(LINK)
