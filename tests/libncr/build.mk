# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += libncr
GUEST_SUITES += libncr

LIB_TEST_SOURCES := $(wildcard tests/libncr/*.c)
LIB_TEST_PROGRAMS := $(LIB_TEST_SOURCES:%.c=$(B)/%)

C_SOURCES += $(LIB_TEST_SOURCES) Documentation/examples/sign.c
TEST_TARGETS += $(LIB_TEST_PROGRAMS)

$(B)/tests/libncr/% $(B)/Documentation/examples/sign.%: private FLAGS += -Ilib/include
$(LIB_TEST_PROGRAMS): %: %.o $(LIBNCR)
	$(LINK)
