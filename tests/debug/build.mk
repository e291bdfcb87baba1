# SPDX-License-Identifier: GPL-2.0-or-later
#
# This suite runs only in `make test-debug`. Its 32-bit client is run by the netauth-module suite.

TEST_MODULES += tests/debug/planted/planted.ko

# With no C library, so that the build needs no 32-bit package.
C_SOURCES += tests/debug/client32.c
TEST_TARGETS += $(B)/tests/debug/client32
$(B)/tests/debug/client32%: private FLAGS += -m32 -ffreestanding -fno-pic -fno-stack-protector \
	-Ilsm/include/uapi -Izia/include/uapi -idirafter /usr/include/$(shell $(CC) -print-multiarch)
$(B)/tests/debug/client32: private LIBS += -m32 -nostdlib -static -no-pie -Wl,--entry=start
$(B)/tests/debug/client32: $(B)/tests/debug/client32.o
	$(LINK)
