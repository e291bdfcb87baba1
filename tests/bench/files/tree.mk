# SPDX-License-Identifier: GPL-2.0-or-later
#
# Builds the copy of libncr that measure_tree.py makes. It does not optimise, and has the compiler's
# temporary files in the tree: both make the file system's share of the work larger.

export TMPDIR := $(CURDIR)
CC := gcc
CFLAGS := -O0
CPPFLAGS := -D_GNU_SOURCE -Ilib/include -iquote lib -Iinclude/uapi -isystem /usr/include/libnl3

libncr.a: $(patsubst %.c,%.o,$(sort $(wildcard lib/*.c)))
	$(AR) rcsD $@ $^
