# SPDX-License-Identifier: GPL-2.0-or-later

NATIVE_TIMERS := $(addprefix $(B)/tests/bench/native/,pauses race sample)
NATIVE_TIMER_SOURCES := $(wildcard tests/bench/native/*.c)

C_SOURCES += $(NATIVE_TIMER_SOURCES)
BENCH_TARGETS += $(if $(filter x86_64,$(BACKEND_ARCH)),$(NATIVE_TIMERS))

$(call objects,$(NATIVE_TIMER_SOURCES)): $(NATIVE)/include/made | packages-test
$(B)/tests/bench/native/%: private FLAGS += -iquote $(BACKEND) -I$(NATIVE)/include
$(NATIVE_TIMERS): private LIBS += -lcrypto
$(B)/tests/bench/native/race: $(B)/tests/bench/native/peer.o
$(NATIVE_TIMERS): %: %.o $(B)/tests/bench/native/work.o $(NATIVE_OBJECTS) \
		$(call objects,$(NATIVE_SOURCES))
	$(LINK)
