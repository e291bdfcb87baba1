# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += ncrtool
HOST_SUITES += ncrtool

# ncrtool's key-file parser on its own, with the sanitizers. It needs no kernel.
KEYFILE_DUMP := $(B)/tests/ncrtool/keyfile-dump
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

C_SOURCES += tests/ncrtool/keyfile-dump.c
TEST_TARGETS += $(if $(SYSROOT),,$(KEYFILE_DUMP))

$(B)/tests/ncrtool/%: private FLAGS += -Ilib/include -iquote . -iquote userspace \
	-iquote userspace/ncrtool
$(KEYFILE_DUMP): tests/ncrtool/keyfile-dump.c $(wildcard userspace/ncrtool/keyfile/*) \
		$(wildcard userspace/common/bytes.* userspace/common/text.* lib/der/ber.*) $(LIBNCR)
	$(call say,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(FLAGS) -O1 -g $(SANITIZERS) -o $@ $(filter %.c,$^) $(LIBNCR) $(KEYFILE_LIBS) \
		-Wl,-rpath,$(abspath $(dir $(LIBNCR)))
