# SPDX-License-Identifier: GPL-2.0-or-later
#
# The guest's fuzzers have their short run in the netauth-module suite.

HOST_SUITES += fuzz

FUZZER := $(B)/tests/fuzz/parsers/fuzzer
FUZZER_SOURCES := $(wildcard tests/fuzz/parsers/*.c)
# These are built again, with the sanitizers. What else they call is linked as the product has it.
FUZZED_SOURCES := $(KEYFILE_SOURCES) $(wildcard lib/der/*.c userspace/netauth/policy/*.c) \
	$(patsubst %,lib/%.c,params number store/format store/named-file store/object) \
	userspace/ncrtool/chain.c userspace/ncrtool/x509.c userspace/ncrtool/softhsm/format.c \
	$(patsubst %,userspace/netauth/%.c,accounts/answers portable/agent members/arguments \
		members/enrolled members/known members/lines members/roster prefix stream verify words) \
	$(patsubst %,userspace/common/%.c,escape json text) \
	$(patsubst %,userspace/zia/shared/%.c,bluetooth cert codec fido2 kekset roster update) \
	$(patsubst %,userspace/zia/token/%.c,services slot) \
	$(patsubst %,userspace/zia/attest/%.c,criteria criteria-parse criteria-print enrolment \
		evidence ima message proposal quote replay verifier)
FUZZER_OBJECTS := $(patsubst %.c,$(B)/sanitized/%.o,$(FUZZER_SOURCES) $(FUZZED_SOURCES))
FUZZER_PLAIN := $(patsubst %,$(B)/lib/%.o,error secret text netauth/metadata \
	netauth/device netauth/failure) $(ZIA_ATTEST) $(ZIA_SHARED) $(COMMON) $(LIBNCR)
FUZZER_CC := clang -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZER_FLAGS := -Ilib/include -Ilib/netauth/include -Ilsm/include/uapi -iquote . -iquote userspace \
	-iquote lib $(call pkg-cflags,$(LIBNCR_PACKAGES) gnutls libsodium p11-kit-1 tss2-mu)
FUZZER_WRAPS := exit fsync getgrnam getpwnam operand option randombytes_buf der_read pem_read \
	crypto_sign_verify_detached nettle_ecdsa_verify
# For the half of x509.c that signs, and the half of named-file.c that opens files.
FUZZER_UNUSED := policy_explain resign signature_der type_describe type_of close_quietly \
	file_write_all refuse

C_SOURCES += $(FUZZER_SOURCES)
HELP += 'fuzz: fuzz the parsers and the modules (FUZZ_SECONDS=3600, FUZZ=names, FUZZ_SEED=1)'

$(B)/tests/fuzz/%: private FLAGS += $(FUZZER_FLAGS)

define COMPILE_SANITIZED
$(call say,CC)
@mkdir -p $(@D)
$(Q)$(FUZZER_CC) $(filter -std=% -D_GNU_SOURCE -I%,$(FLAGS)) $(FUZZER_FLAGS) \
	-D_FILE_OFFSET_BITS=64 -DBINDIR='"$(BINDIR)"' -gline-tables-only -MMD -MP -c -o $@ $<
endef

$(B)/sanitized/%.o: %.c tests/fuzz/build.mk
	$(COMPILE_SANITIZED)
-include $(FUZZER_OBJECTS:.o=.d)

# The control: the same fuzzer, but a DER item may be longer than what holds it.
$(B)/tests/fuzz/planted.c: lib/der/ber.c tests/fuzz/build.mk
	@mkdir -p $(@D)
	$(Q)sed 's/return head->len <= len - head->size;/return true;/' $< >$@
$(B)/tests/fuzz/planted.o: private FUZZER_FLAGS += -iquote lib/der
$(B)/tests/fuzz/planted.o: $(B)/tests/fuzz/planted.c $(FUZZER_OBJECTS)
	$(COMPILE_SANITIZED)

$(FUZZER): $(FUZZER_OBJECTS)
$(FUZZER)-planted: $(B)/tests/fuzz/planted.o $(filter-out %/der/ber.o,$(FUZZER_OBJECTS))
$(FUZZER) $(FUZZER)-planted: $(FUZZER_PLAIN)
	$(call say,LD)
	@mkdir -p $(@D)
	$(Q)$(FUZZER_CC) -no-pie -o $@ $(filter %.o,$^) $(filter %.a,$^) \
		$(LIBNCR) -Wl,-rpath,$(abspath $(dir $(LIBNCR))) \
		$(FUZZER_WRAPS:%=-Wl,--wrap=%) $(FUZZER_UNUSED:%=-Wl,--defsym=%=0) \
		$(call pkg-libs,gnutls) $(KEYFILE_LIBS) $(LIBNCR_LIBS) $(ZIA_ATTEST_LIBS)

test test-full test-debug test-fuzz: $(FUZZER) $(FUZZER)-planted

FUZZ_SECONDS ?= 3600
FUZZ_SEED ?= 1

.PHONY: fuzz
fuzz: $(FUZZER)
	@PYTHONPATH=tests $(PYTHON) -B -m fuzz.campaign --seconds $(FUZZ_SECONDS) \
		--seed $(FUZZ_SEED) $(FUZZ)
