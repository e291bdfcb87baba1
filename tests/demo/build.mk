# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += demo
HELP += 'demo: serve HTTPS from a key in the kernel of a QEMU guest'

.PHONY: demo
demo: test-programs packages-test
	@echo 'Booting a guest with ncr.ko. The kernel of this machine is not touched.'
	@tests/vm/run --timeout=900 tests/demo/https </dev/null
