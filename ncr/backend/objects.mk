# SPDX-License-Identifier: GPL-2.0-only
#
# What the back end is made of, for Kbuild and for the tests' native build.

BACKEND_OBJECTS := backend.o dh.o dsa.o ec.o ed25519.o modular.o number.o prime.o rsa.o \
	rsa_key.o section.o
WOLF_OBJECTS := wolf/edwards.o wolf/sp.o wolf/sp_asm.o

# $(call wolf-flags,BACKEND,PREPARED). wolfCrypt's files count as system headers, whose warnings
# are not ours to fix. It gets the compiler's own headers, and no C library's. Whatever is not
# marked __visible is dropped unless it is used.
wolf-flags = -nostdinc -ffreestanding -fbuiltin -D_LIBC_LIMITS_H_ -DWOLFSSL_USER_SETTINGS \
	-fwhole-program -I$1/wolf -isystem $2 -isystem $2/libc \
	-isystem $(shell $(CC) -print-file-name=include)
