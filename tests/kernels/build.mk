# SPDX-License-Identifier: GPL-2.0-or-later
#
# This suite runs only in `make test-kernels`, after the others have run on each kernel.

KERNELS ?= stock cloud latest arm64
KERNEL_SUITES := keys libncr ncrtool pkcs11 clients secrecy token-session zia-token zia-names \
	zia-cache zia-fs zia-tool netauth-module netauth-tool
KERNEL_RUNS = $(filter $(KERNEL_SUITES:=:%),$(SUITE_RUNS))

HELP += 'test-kernels: run the suites on every supported kernel (KERNELS="latest arm64")'

.PHONY: test-kernels
.SECONDEXPANSION:
test-kernels: test-programs $$(DEBIAN_13)/test
	@status=0; for kernel in $(KERNELS); do echo "Linux: $$kernel"; NCR_KERNEL=$$kernel \
		$(PYTHON) -B tests/suites.py --jobs $(TEST_JOBS) $(KERNEL_RUNS) || status=1; done; \
		NCR_KERNEL=arm64 PYTEST_ARGS='-k "not test_guest and not test_sources"' \
		$(PYTHON) -B tests/suites.py backend:guest || status=1; \
		$(PYTHON) -B tests/suites.py kernels:host || status=1; \
		PYTEST_ARGS="-k between_two_guests" $(PYTHON) -B tests/suites.py --full netauth-tool:host && \
		exit $$status
