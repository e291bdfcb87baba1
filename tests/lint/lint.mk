# SPDX-License-Identifier: GPL-2.0-or-later
#
# A stamp under $(B) records each file that has passed, so a second run looks only at changes.

RUFF_VERSION := 0.17.8
CHECKPATCH_FLAGS := --strict --no-tree --root=. --quiet --terse --show-types --no-summary
LINT := $(B)/lint

find-sources = $(sort $(patsubst ./%,%,$(shell find . -mindepth 1 -type d \
	\( -path ./$(B) -o -name '.*' -not -name .ci \) -prune -o -type f \( $1 \) -print)))
scripts = $(shell awk 'FNR == 1 && /^#!.*$1/ { print FILENAME } { nextfile }' \
	$(call find-sources,-not -name '*.*') </dev/null)

KERNEL_FILES := $(filter %.c %.h,$(MODULE_FILES))
UNLISTED_C = $(filter-out $(C_SOURCES) $(KERNEL_FILES) %/arm64.c %/x86_64.c, \
	$(call find-sources,-name '*.c'))
SHELL_FILES = $(call find-sources,-name '*.sh' -o -name '*.bash') $(call scripts,sh$$) tests/vm/guest/setup
PYTHON_FILES = $(call find-sources,-name '*.py') $(call scripts,python)
TYPED_FILES = $(foreach file,$(PYTHON_FILES), \
	$(if $(filter test_%.py conftest.py,$(notdir $(file))),,$(file)))

HELP += 'lint: run every linter; its parts are lint-kernel, -c, -shell, -python and -layers'

.PHONY: lint lint-kernel lint-c lint-shell lint-python lint-ruff lint-mypy lint-layers

lint: lint-shell lint-python lint-kernel lint-c lint-layers
lint-kernel: $(LINT)/sparse $(KERNEL_FILES:%=$(LINT)/%.checkpatch)
lint-python: lint-ruff lint-mypy

# W=1, objtool and modpost have already spoken, when the modules were built.
$(LINT)/sparse: $(KBUILD)/built tests/lint/sparse | packages-lint
	@! grep -E 'objtool:|modpost:' $(KBUILD)/warnings
	+$(Q)$(call kbuild,C=2 CHECK='$(CURDIR)/tests/lint/sparse' \
		$(if $(findstring k,$(firstword -$(MAKEFLAGS))),-k) \
		$(patsubst %.ko,%.o,$(MODULES) $(TEST_MODULES)))
	@mkdir -p $(@D) && touch $@

# checkpatch writes a list of the names in ROOT/include to its current directory. It asks for BIT(),
# which user space lacks, in any uAPI header outside the kernel's own tree. It takes any ENOSYS for
# a return value, even that which marks a system call as still running. The lattice libraries
# set the form of the macros that configure them. Two files have macros that define functions, and
# a BPF program declares the functions of the module that it calls.
$(LINT)/zia/base/internals.c.checkpatch: CHECKPATCH_FLAGS += --ignore ENOSYS
$(LINT)/lsm/bpf/%: CHECKPATCH_FLAGS += --ignore AVOID_EXTERNS,MACRO_WITH_FLOW_CONTROL
$(LINT)/zia/base/compat.h.checkpatch: CHECKPATCH_FLAGS += \
	--ignore COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_UNUSED,MACRO_WITH_FLOW_CONTROL
$(LINT)/ncr/backend/libraries/%: CHECKPATCH_FLAGS += \
	--ignore COMPLEX_MACRO,MACRO_ARG_PRECEDENCE,MACRO_ARG_UNUSED
$(LINT)/%.checkpatch: % | packages-lint
	$(call say,CHECKP,$<)
	@mkdir -p $(LINT)/include
	$(Q)tools=$$(debian/depends/cached checkpatch tests/lint/fetch-checkpatch) && cd $(LINT) && \
		"$$tools/checkpatch.pl" $(CHECKPATCH_FLAGS) --file $(abspath $<) \
		$(if $(findstring /uapi/,$<),--ignore BIT_MACRO)
	@mkdir -p $(@D) && touch $@

lint-c: $(C_SOURCES:%.c=$(B)/%.tidy)
	$(if $(UNLISTED_C),$(error no build.mk adds these to C_SOURCES: $(UNLISTED_C)))

# Compiling the object is gcc's check, and brings in the file's headers as prerequisites.
$(B)/%.tidy: %.c $(B)/%.o .clang-tidy | packages-lint
	$(call say,TIDY,$<)
	$(Q)clang-tidy --quiet $< -- $(FLAGS) $(CPPFLAGS) -U_FORTIFY_SOURCE \
		-Wno-unknown-warning-option >$@ 2>&1 || { cat $@; false; }

lint-layers: modules $(call objects,$(filter userspace/%,$(C_SOURCES)))
	$(call say,LAYERS,ncr zia lsm userspace)
	$(Q)$(PYTHON) -B tests/lint/layers.py $(B)

lint-shell: | packages-lint
	$(call say,SHELL,$(words $(SHELL_FILES)) files)
	$(Q)shellcheck --external-sources $(SHELL_FILES)

lint-ruff: | packages-lint
	$(call say,RUFF,$(words $(PYTHON_FILES)) files)
	$(Q)venv=$$(debian/depends/cached ruff-$(RUFF_VERSION) \
		tests/lint/fetch-ruff $(RUFF_VERSION)) && \
		"$$venv/bin/ruff" check --quiet --cache-dir $(LINT)/ruff $(PYTHON_FILES)

lint-mypy: | packages-lint
	$(call say,MYPY,$(words $(TYPED_FILES)) files)
	$(Q)$(PYTHON) -B tests/lint/typecheck.py $(LINT)/mypy $(TYPED_FILES)
