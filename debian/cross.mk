# SPDX-License-Identifier: GPL-2.0-or-later
#
# ARCH=arm64 or armhf builds for that architecture of Debian's, on another, under build/ARCH.
# Its libraries are unpacked in the cache, so this machine's dpkg needs no second architecture.

# Kbuild has a variable of that name, with other values.
unexport ARCH

TRIPLET_amd64 := x86_64-linux-gnu
TRIPLET_arm64 := aarch64-linux-gnu
TRIPLET_armhf := arm-linux-gnueabihf
TRIPLET := $(TRIPLET_$(ARCH))
ifeq ($(TRIPLET),)
$(error ARCH is amd64, arm64 or armhf, and not '$(ARCH)')
endif

ifneq ($(TRIPLET),$(shell gcc -print-multiarch))
SYSROOT := $(or $(SYSROOT),$(shell debian/depends/sysroot $(ARCH)))
ifeq ($(SYSROOT),)
$(error the compiler or the libraries for $(ARCH) are missing)
endif

B := build/$(ARCH)
KERNEL_FLAVOUR := $(ARCH)
CROSS_COMPILE := $(TRIPLET)-
# The compiler's own C library would come first, and may be of another point release.
override CC := $(CROSS_COMPILE)gcc --sysroot=$(SYSROOT) \
	-isystem $(SYSROOT)/usr/include/$(TRIPLET) -isystem $(SYSROOT)/usr/include
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig:$(SYSROOT)/usr/share/pkgconfig \
	pkg-config
EMULATOR := qemu-$(firstword $(subst -, ,$(TRIPLET))) -L $(SYSROOT)
endif
