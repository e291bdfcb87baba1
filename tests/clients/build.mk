# SPDX-License-Identifier: GPL-2.0-or-later

GUEST_SUITES += clients

# Debian 12 has no python-pkcs11.
PYTHON_PKCS11 := 0.10.1
packages-full: $(B)/tests/clients/python
$(B)/tests/clients/python: FORCE
	@mkdir -p $(@D)
	@debian/depends/install-packages full
	@root=$$(debian/depends/cached python-pkcs11-$(PYTHON_PKCS11) $(PYTHON) -m pip install --quiet \
		--only-binary :all: python-pkcs11==$(PYTHON_PKCS11) --target) && ln -sfn "$$root" $@
