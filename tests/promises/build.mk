# SPDX-License-Identifier: GPL-2.0-or-later

HOST_SUITES += promises

HELP += 'record: before a release, add its new interfaces to the records in tests/promises'

.PHONY: record
record: all
	$(Q)PYTHONPATH=tests $(PYTHON) -B tests/promises/interfaces.py
