# SPDX-License-Identifier: GPL-2.0-or-later
#
# ncr/backend/ as a library of the host, compiled as nearly as possible as the kernel compiles it.

HOST_SUITES += backend

NATIVE := $(B)/tests/backend/native
NATIVE_SOURCES := $(addprefix tests/backend/native/,kernel.c probe.c $(BACKEND_ARCH).c)
NATIVE_OBJECTS := $(addprefix $(NATIVE)/ncr/,$(BACKEND_OBJECTS))
NO_RED_ZONE := $(if $(filter x86_64,$(BACKEND_ARCH)),-mno-red-zone)
NATIVE_FLAGS := -std=gnu11 -O2 -g -Wall -Werror -fPIC -fno-semantic-interposition \
	$(NO_RED_ZONE) -fconserve-stack -fno-strict-aliasing -fno-strict-overflow \
	-Wa,--noexecstack -I$(NATIVE)/include $(call backend-flags,$(IMPORTED))

C_SOURCES += $(NATIVE_SOURCES)
TEST_TARGETS += $(NATIVE)/backend.so

$(NATIVE)/include/made: $(wildcard $(BACKEND)/*.[ch] $(BACKEND)/*/*.[chS]) \
		$(wildcard tests/backend/native/*.h)
	@rm -rf $(@D) && mkdir -p $(@D)/asm/fpu $(@D)/crypto $(@D)/ncr $(@D)/linux/sched
	@grep -ohE '<(asm|crypto|linux|ncr)/[a-z0-9_/]+\.h>' $(filter ncr/%,$^) | tr -d '<>' | sort -u | \
		xargs -I{} ln -sr tests/backend/native/kernel.h $(@D)/{}
	@ln -sr tests/backend/native/$(BACKEND_ARCH).h $(@D)/processor.h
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

$(call objects,$(NATIVE_SOURCES)): $(NATIVE)/include/made | packages-test
$(addprefix $(NATIVE)/,kernel.% probe.% $(BACKEND_ARCH).%): private FLAGS += -I$(NATIVE)/include
$(call objects,$(NATIVE_SOURCES)): private FLAGS += $(NO_RED_ZONE) -mgeneral-regs-only
$(NATIVE)/backend.so: private LIBS += -shared -Wl,-Bsymbolic -lcrypto
$(NATIVE)/backend.so: $(NATIVE_OBJECTS) $(call objects,$(NATIVE_SOURCES))
	$(LINK)

C_SOURCES += tests/backend/sign-loop.c
TEST_TARGETS += $(B)/tests/backend/sign-loop
$(B)/tests/backend/sign-loop.%: private FLAGS += -Ilib/include
$(B)/tests/backend/sign-loop: %: %.o $(LIBNCR)
	$(LINK)
