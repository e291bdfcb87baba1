# SPDX-License-Identifier: GPL-2.0-or-later
#
# A suite is a folder tests/NAME whose build.mk adds NAME to the places where it runs:
#
#   GUEST_SUITES   pytest runs in one boot of the guest
#   HOST_SUITES    pytest runs on the host; its tests may start guests of their own
#   ICOUNT_SUITES  the tests marked `icount` run in one boot on the instruction clock
#
# In a suite that has several places, every test needs the mark `host`, `guest` or `icount`.

SUITE_RUNS := $(GUEST_SUITES:%=%:guest) $(HOST_SUITES:%=%:host) $(ICOUNT_SUITES:%=%:icount)
SUITE_TARGETS := $(sort $(addprefix test-,$(GUEST_SUITES) $(HOST_SUITES) $(ICOUNT_SUITES)))

# The harness's own suite is about the stock kernel.
SUITES ?= $(filter-out harness,$(SUITE_TARGETS:test-%=%)) debug
DEBUG_RUNS = $(filter $(SUITES:=:%) $(SUITES),debug:host debug:guest $(SUITE_RUNS))

HELP += 'test: run the tests' \
	'test-full: run them together with the slow ones' \
	'test-debug: run them on a kernel with KASAN, lockdep and kmemleak (SUITES="keys debug")' \
	'test-SUITE: run one suite (PYTEST_ARGS="-k name", FULL=1)'

.PHONY: test test-full test-debug test-programs guest-programs $(SUITE_TARGETS)

test-programs: all $(TEST_TARGETS)
guest-programs: test-programs $(if $(SYSROOT),$(DEBIAN_13)/test)
test test-full test-debug $(SUITE_TARGETS): $(DEBIAN_13)/test
packages-full: $(DEBIAN_13)/full

TEST_JOBS ?= 2
run-suites = @$(PYTHON) -B tests/suites.py --jobs $(TEST_JOBS) $(if $(FULL),--full) $1

test-full: FULL := 1
test-full: packages-full
test test-full: test-programs
	$(call run-suites,$(SUITE_RUNS))

test-debug: export NCR_DEBUG := 1
test-debug: test-programs $(if $(FULL),packages-full)
	$(if $(DEBUG_RUNS),,$(error SUITES names no suite; they are the folders in tests/))
	$(call run-suites,$(DEBUG_RUNS))

$(SUITE_TARGETS): test-%: test-programs $(if $(FULL),packages-full)
	$(call run-suites,$(filter $*:%,$(SUITE_RUNS)))
