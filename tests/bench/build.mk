# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each folder here is a group of benchmarks. Its build.mk adds its programs to BENCH_TARGETS.

BENCH_TARGETS :=
HOST_SUITES += bench

HELP += 'bench: measure NCR beside its peers (BENCH="keys files/bulk" picks some)' \
	'bench-publish: put those figures in the manual'

.PHONY: bench bench-programs bench-publish
.SECONDEXPANSION:
bench-programs: test-programs $$(DEBIAN_13)/test packages-bench $$(BENCH_TARGETS)

bench: bench-programs
	@PYTHONPATH=tests $(PYTHON) -B tests/bench/run.py --jobs $(TEST_JOBS) $(BENCH)

bench-publish:
	@PYTHONPATH=tests $(PYTHON) -B tests/bench/report.py
