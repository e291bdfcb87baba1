# SPDX-License-Identifier: GPL-2.0-only
#
# The back end's objects for arm64: ours, and the libraries' assembly.

ARCH_OBJECTS := clmul.o section.o

ASSEMBLY := $(addprefix s2n-bignum/arm/,$(S2N_ROUTINES) $(S2N_TWINS) $(S2N_TWINS:=_alt) \
	generic/bignum_copy_row_from_table_8n sha3/sha3_keccak4_f1600_alt)

ASSEMBLY += $(patsubst %,mldsa/native/aarch64/src/mldsa_%_aarch64_asm, intt ntt \
	pointwise_montgomery poly_caddq poly_chknorm poly_decompose_32 poly_decompose_88 \
	poly_use_hint_32 poly_use_hint_88 polyz_unpack_17 polyz_unpack_19 rej_uniform \
	rej_uniform_eta2 rej_uniform_eta4 \
	$(foreach l,l4 l5 l7,polyvecl_pointwise_acc_montgomery_$l))

ASSEMBLY += $(patsubst %,mlkem/native/aarch64/src/mlkem_%_aarch64_asm, intt ntt \
	poly_mulcache_compute poly_reduce poly_tobytes poly_tomont rej_uniform \
	$(foreach k,k3 k4,polyvec_basemul_acc_montgomery_cached_$k))
