# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += demo
HELP += 'demo: show the product at work, in a QEMU guest'

# One boot runs these in turn.
DEMOS := https zia netauth

.PHONY: demo
demo: test-programs packages-test
	@echo 'Booting a guest with the modules. The kernel of this machine is not touched.'
	@tests/vm/run --timeout=900 sh -ec '$(DEMOS:%=tests/demo/%;)' </dev/null
