# SPDX-License-Identifier: GPL-2.0-only
#
# What the back end is made of, for Kbuild and for the tests' native build. BACKEND is this folder,
# and BACKEND_ARCH the one in it for the processor.

# s2n-bignum has these for each processor, and each of the twins in two forms.
S2N_ROUTINES := $(addprefix generic/bignum_, add bitfield bitsize cdiv cmod cmul coprime copy \
	emontredc eq iszero lt modadd modinv modoptneg modsub montifier montmul mul mux of_word \
	optsub shr_small sqr sub) generic/word_negmodinv \
	$(addprefix fastmul/bignum_, emontredc_8n kmul_16_32 kmul_32_64 ksqr_16_32 ksqr_32_64 \
	mul_8_16 sqr_8_16) \
	p256/bignum_montinv_p256 p384/bignum_montinv_p384 p521/bignum_inv_p521 \
	curve25519/bignum_mod_n25519 curve25519/bignum_neg_p25519 curve25519/edwards25519_encode
S2N_TWINS := p256/p256_scalarmulbase \
	$(foreach p,p256 p384,$p/bignum_montmul_$p \
		$(addprefix $p/$p_montj,double mixadd scalarmul)) \
	p521/bignum_mul_p521 $(addprefix p521/p521_j,double mixadd scalarmul) \
	curve25519/bignum_madd_n25519 \
	$(addprefix curve25519/edwards25519_,decode scalarmulbase scalarmuldouble)

include $(BACKEND)/$(BACKEND_ARCH)/objects.mk

OWN_OBJECTS := arena.o backend.o curve.o dh.o dsa.o ec.o ed25519.o mldsa.o mlkem.o modular.o \
	nist.o number.o polyval.o prime.o product.o rsa.o rsa_key.o sponge.o stack.o \
	$(ARCH_OBJECTS:%=$(BACKEND_ARCH)/%)
# These run in sections alone, so the compiler may use vector registers.
LATTICE_OBJECTS := libraries/mldsa_native.o libraries/mlkem_native.o
LATTICE_FLAGS := -fno-inline-functions-called-once -Wframe-larger-than=5120
BACKEND_OBJECTS := $(OWN_OBJECTS) $(LATTICE_OBJECTS) $(ASSEMBLY:%=imported/%.o)

# $(call backend-flags,IMPORTED). As system headers, the libraries' files raise no warnings.
backend-flags = $(addprefix -iquote $(BACKEND)/,. $(BACKEND_ARCH) libraries) -isystem $1
