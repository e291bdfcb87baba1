# SPDX-License-Identifier: GPL-2.0-or-later
#
# One non-recursive build. `make help` lists the targets. Everything made goes under $(B), at the
# path of its source: lib/key.c gives $(B)/lib/key.o. Each folder's build.mk appends to:
#
#   TARGETS        what `make` builds
#   TEST_TARGETS   programs that only tests use; built before a suite runs or a guest boots
#   C_SOURCES      user-space C files: this gives them header dependencies and clang-tidy
#   INSTALLS       phony targets that copy files below $(DESTDIR), after `all`
#   HELP           'target: what it does', quoted, for `make help`
#
# and sets its flags on a pattern, so that the compiler and the linter see the same ones:
#
#   TOOL_SOURCES := $(wildcard tool/*.c)
#   C_SOURCES += $(TOOL_SOURCES)
#   TARGETS += $(B)/tool/tool
#   $(B)/tool/%: private FLAGS += -Ilib/include $(call pkg-cflags,gnutls)
#   $(B)/tool/tool: private LIBS += $(call pkg-libs,gnutls)
#   $(B)/tool/tool: $(call objects,$(TOOL_SOURCES)) $(LIBNCR)
#   	$(LINK)
#
# $(LINK) links the rule's .o, .a and .so prerequisites; a library adds -shared to its LIBS.
# Folders are read in the order of FOLDERS, so each may use the variables of those before it.
# Kernel modules are declared as ncr/build.mk describes, and test suites as tests/build.mk does.
# Shell, Python and kernel sources are found by the linters without being listed.

B := build
PKG_CONFIG ?= pkg-config
ifeq ($(origin ARCH),command line)
include debian/cross.mk
endif

PREFIX ?= /usr
BINDIR ?= $(PREFIX)/bin
SBINDIR ?= $(PREFIX)/sbin
LIBDIR ?= $(PREFIX)/lib/$(shell $(CC) -print-multiarch)
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
P11_MODULE_DIR ?= $(LIBDIR)/pkcs11
P11_CONFIG_DIR ?= $(DATADIR)/p11-kit/modules
SYSTEMD_UNIT_DIR ?= $(PREFIX)/lib/systemd/system
SYSTEMD_USER_UNIT_DIR ?= $(PREFIX)/lib/systemd/user
PAM_DIR ?= $(PREFIX)/lib/pam.d
UDEV_RULES_DIR ?= $(PREFIX)/lib/udev/rules.d

VERSION := 0.2.0
PYTHON := /usr/bin/python3
CACHE := $(shell debian/depends/cached)

# CFLAGS, CPPFLAGS and LDFLAGS are the user's. FLAGS and LIBS are the project's.
CFLAGS ?= -O2 -g
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -Incr/include/uapi -fPIC \
	-Wall -Wextra -Werror -Wformat=2 -Wshadow -Wvla -Wmissing-prototypes -Wstrict-prototypes \
	-fstack-protector-strong -fstack-clash-protection
LIBS :=
HARDENED_LDFLAGS := -Wl,-z,relro,-z,now,-z,noexecstack,-z,defs,--as-needed

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
ifneq ($(filter clean,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

Q := $(if $(V),,@)
say = @printf '  %-8s %s\n' '$1' '$(or $2,$@)'
objects = $(patsubst %.c,$(B)/%.o,$1)
pkg-cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $1))
pkg-libs = $(shell $(PKG_CONFIG) --libs $1)

define COMPILE
$(call say,CC)
@mkdir -p $(@D)
$(Q)$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
endef

define ARCHIVE
$(call say,AR)
$(Q)rm -f $@ && $(AR) rcs $@ $^
endef

define LINK
$(call say,LD)
@mkdir -p $(@D)
$(Q)$(CC) $(CFLAGS) $(HARDENED_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a %.so,$^) \
	$(foreach file,$^,$(if $(findstring .so.,$(file)),$(file))) $(LIBS)
endef

# $(call install-filled,FILE...,DIRECTORY) installs each without any ".in", and with its @VARIABLES@
# filled in. A unit's line @SANDBOX@ or @KERNEL_SANDBOX@ stands for the settings that many share.
FILL = $(foreach name,BINDIR LIBDIR INCLUDEDIR VERSION,-e 's|@$(name)@|$($(name))|g') \
	-e '/^@SANDBOX@$$/r userspace/units/sandbox.conf' \
	-e '/^@KERNEL_SANDBOX@$$/r userspace/units/kernel-sandbox.conf' -e '/^@.*SANDBOX@$$/d'
install-filled = $(foreach file,$1,sed $(FILL) $(file) | \
	install -D -m 644 /dev/stdin '$(DESTDIR)$2/$(notdir $(file:.in=))' &&) true

KBUILD := $(B)/kbuild
MODULES :=
TEST_MODULES :=
KBUILD_INPUTS :=
KBUILD_ARGS :=
TARGETS :=
TEST_TARGETS :=
C_SOURCES :=
INSTALLS :=
HELP := 'all: build the modules, libraries and tools (V=1 shows the commands; ARCH=arm64)' \
	'install: install them (DESTDIR, PREFIX; KDIR names the kernel headers, or DKMS=1)' \
	'clean: remove $(B)/'

# The folders' files call the compiler and pkg-config as they are read, so those come first.
# zia-token needs few of the packages. Goals beyond the product compile the tests' programs too.
GOALS := $(filter-out clean help,$(or $(MAKECMDGOALS),all))
HOST_GOALS := $(filter-out $(B)/userspace/zia-token/zia-token install-zia-token,$(GOALS))
TEST_GOALS := $(filter-out all modules install deb,$(HOST_GOALS))
ifneq ($(GOALS),)
$(shell debian/depends/install-packages token $(if $(HOST_GOALS),build) $(if $(TEST_GOALS),test) >&2)
ifneq ($(.SHELLSTATUS),0)
$(error the packages that the build needs are missing)
endif
else
pkg-cflags :=
pkg-libs :=
endif

# The modules need x86-64 or arm64. zia-token runs on the others too.
PROCESSOR := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
DEBIAN_ARCH := $(if $(filter aarch64,$(PROCESSOR)),arm64,amd64)
FLAGS_x86_64 := -fcf-protection
FLAGS_aarch64 := -mbranch-protection=standard
FLAGS_arm := -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
FLAGS += $(FLAGS_$(PROCESSOR))

FOLDERS := ncr ncr/backend zia lsm lib lib/netauth pkcs11-provider userspace/common userspace
FOLDERS += $(addprefix userspace/zia/,shared attest volume agent token fido2 link logind pam tool)
FOLDERS += userspace/netauth userspace/completion Documentation/man tests/* tests/bench/*
ifneq ($(GOALS),)
ifeq ($(HOST_GOALS),)
FOLDERS := $(addprefix userspace/,common zia/shared zia/attest zia/token)
endif
endif
FOLDER_FILES := $(foreach folder,$(FOLDERS),$(sort $(wildcard $(folder)/build.mk)))
include $(FOLDER_FILES)
include ncr/kbuild.mk debian/build.mk tests/build.mk tests/lint/lint.mk
-include $(patsubst %.c,$(B)/%.d,$(C_SOURCES))

.PHONY: all install clean help FORCE $(INSTALLS)

all: $(TARGETS)

$(B)/%.o: %.c Makefile
	$(COMPILE)

# An object's flags are in its folder's build.mk.
$(foreach file,$(FOLDER_FILES), \
	$(eval $(call objects,$(filter $(dir $(file))%,$(C_SOURCES))): $(file)))

# Depend on packages-GROUP to get a group of debian/depends/packages.list.
packages-%: FORCE
	@debian/depends/install-packages $*

$(filter-out install-zia-token,$(INSTALLS)): all
install: $(INSTALLS)
ifeq ($(DESTDIR),)
	$(Q)/sbin/ldconfig
endif

clean:
	rm -rf $(B)

help:
	@printf '%s\n' $(HELP) | awk -F': ' '{ printf "make %-14s %s\n", $$1, $$2 }'
