# SPDX-License-Identifier: GPL-2.0-or-later
#
# This suite runs only in `make test-kernels`, after the others have run on each kernel.

KERNELS ?= stock cloud latest arm64
KERNEL_SUITES := keys libncr ncrtool pkcs11 clients secrecy token-session zia-token zia-names \
	zia-cache zia-fs zia-home zia-links zia-tool netauth-module netauth-tool
KERNEL_RUNS = $(filter $(KERNEL_SUITES:=:%),$(SUITE_RUNS))

HELP += 'test-kernels: run the suites on every supported kernel (KERNELS="latest arm64")'

.PHONY: test-kernels
.SECONDEXPANSION:
test-kernels: test-programs $$(DEBIAN_13)/test
	@tests/kernels/run '$(KERNELS)' --jobs $(TEST_JOBS) $(KERNEL_RUNS)
