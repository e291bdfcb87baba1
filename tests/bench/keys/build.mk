# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each folder here is one program.

KEY_BENCH := tests/bench/keys
KEY_BENCH_SOURCES := $(wildcard $(KEY_BENCH)/*.c $(KEY_BENCH)/*/*.c)
KEY_BENCH_FOLDERS := $(patsubst %/main.c,%,$(wildcard $(KEY_BENCH)/*/main.c))

C_SOURCES += $(KEY_BENCH_SOURCES)

$(B)/$(KEY_BENCH)/%: private FLAGS += -I$(KEY_BENCH) -Itests/support -Ilib/include \
	$(call pkg-cflags,p11-kit-1)
$(B)/$(KEY_BENCH)/%: private LIBS += -lssl -lcrypto
$(call objects,$(KEY_BENCH_SOURCES)): | packages-test

define key-bench-program
BENCH_TARGETS += $(B)/$1/run
$(B)/$1/run: $(call objects,$(wildcard $1/*.c) $(KEY_BENCH)/meter.c tests/support/p11.c) $(LIBNCR)
	$$(LINK)
endef
$(foreach folder,$(KEY_BENCH_FOLDERS),$(eval $(call key-bench-program,$(folder))))

# Under emulation, finding primes would take longer than the measurement.
BENCH_TARGETS += $(B)/$(KEY_BENCH)/rsa-2048.pem $(B)/$(KEY_BENCH)/rsa-3072.pem
$(B)/$(KEY_BENCH)/rsa-%.pem: | packages-test
	$(call say,GENKEY)
	@mkdir -p $(@D)
	$(Q)openssl genpkey -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:$* -out $@
