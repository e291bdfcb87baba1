# SPDX-License-Identifier: GPL-2.0-or-later
#
# ncr/backend/ as a library of the host, compiled as nearly as possible as the kernel compiles it.

HOST_SUITES += backend

NATIVE := $(B)/tests/backend/native
NATIVE_SOURCES := $(wildcard tests/backend/native/*.c)
NATIVE_OBJECTS := $(addprefix $(NATIVE)/ncr/,$(BACKEND_OBJECTS))
NATIVE_FLAGS := -std=gnu11 -O2 -g -Wall -Werror -fPIC -fno-semantic-interposition \
	-mno-red-zone -fconserve-stack -fno-strict-aliasing -fno-strict-overflow \
	-Wa,--noexecstack -I$(NATIVE)/include $(call backend-flags,$(IMPORTED))

C_SOURCES += $(NATIVE_SOURCES)
TEST_TARGETS += $(NATIVE)/backend.so

$(NATIVE)/include/made: $(wildcard $(BACKEND)/*.[ch] $(BACKEND)/*/*.[chS]) \
		tests/backend/native/kernel.h
	@rm -rf $(@D) && mkdir -p $(@D)/asm/fpu $(@D)/crypto $(@D)/linux/sched
	@grep -ohE '<(asm|crypto|linux)/[a-z0-9_/]+\.h>' $(filter ncr/%,$^) | tr -d '<>' | sort -u | \
		xargs -I{} ln -sr tests/backend/native/kernel.h $(@D)/{}
	@touch $@

$(NATIVE_OBJECTS): $(NATIVE)/include/made $(BACKEND)/objects.mk \
	$(IMPORTED).prepared tests/backend/build.mk
$(NATIVE)/ncr/%: private FLAGS := $(NATIVE_FLAGS)
$(NATIVE)/ncr/imported/%: private FLAGS += -I$(IMPORTED)/include $(AFLAGS_$(@:$(NATIVE)/ncr/%=backend/%))
$(OWN_OBJECTS:%=$(NATIVE)/ncr/%): private FLAGS += -mgeneral-regs-only
$(LATTICE_OBJECTS:%=$(NATIVE)/ncr/%): private FLAGS += $(LATTICE_FLAGS)

$(NATIVE)/ncr/%.o: $(BACKEND)/%.c
	$(COMPILE)
$(NATIVE)/ncr/%.o: $(BACKEND)/%.S
	$(COMPILE)
$(NATIVE)/ncr/imported/%.o:
	@mkdir -p $(@D)
	$(Q)$(CC) $(FLAGS) -c -o $@ $(IMPORTED)/$*.S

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
