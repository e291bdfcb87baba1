# SPDX-License-Identifier: GPL-2.0-or-later
#
# Not among the suites of "make test": each release takes minutes, and needs root.

INSTALL_TESTS := test-install-12 test-install-13

HELP += 'test-install: try the packages in clean Debian 12 and 13 guests; test-install-13 for one'

.PHONY: test-install $(INSTALL_TESTS)

# One after the other, since both install packages on this machine.
test-install:
	$(Q)$(foreach goal,$(INSTALL_TESTS),$(MAKE) $(goal) &&) true

$(INSTALL_TESTS): test-install-%: packages-install
	$(Q)MAKEFLAGS= tests/install/run $*
