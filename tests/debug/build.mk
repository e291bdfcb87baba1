# SPDX-License-Identifier: GPL-2.0-or-later
#
# This suite runs only in `make test-debug`. Its 32-bit client is run by the netauth-module suite.

TEST_MODULES += tests/debug/planted/planted.ko

# With no C library, so that the build needs no 32-bit package.
C_SOURCES += tests/debug/client32.c
TEST_TARGETS += $(B)/tests/debug/client32
CC32_amd64 := $(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu
CC32_arm64 := arm-linux-gnueabihf-gcc -marm
$(B)/tests/debug/client32.%: private FLAGS := $(filter-out $(FLAGS_aarch64),$(FLAGS)) \
	-ffreestanding -fno-pic -fno-stack-protector -Ilsm/include/uapi -Izia/include/uapi
$(B)/tests/debug/client32.tidy: private FLAGS += -m32 -idirafter /usr/include/x86_64-linux-gnu
$(B)/tests/debug/client32 $(B)/tests/debug/client32.o: override CC := $(CC32_$(DEBIAN_ARCH))
$(B)/tests/debug/client32: private LIBS += -nostdlib -static -no-pie -Wl,--entry=start
$(B)/tests/debug/client32: $(B)/tests/debug/client32.o
	$(LINK)
