# SPDX-License-Identifier: GPL-2.0-or-later

C_SOURCES += tests/bench/files/work.c
BENCH_TARGETS += $(B)/tests/bench/files/work

$(B)/tests/bench/files/work: $(B)/tests/bench/files/work.o
	$(LINK)
$(B)/tests/bench/files/work: private LIBS += -lsqlite3
