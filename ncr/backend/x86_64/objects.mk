# SPDX-License-Identifier: GPL-2.0-only
#
# The back end's objects for x86-64: ours, and the libraries' assembly.

ARCH_OBJECTS := clmul.o section.o select.o

ASSEMBLY := $(addprefix s2n-bignum/x86_att/,$(S2N_ROUTINES) $(S2N_TWINS) $(S2N_TWINS:=_alt))
$(foreach file,$(filter %_jscalarmul %_jscalarmul_alt %decode %decode_alt,$(ASSEMBLY)), \
	$(eval AFLAGS_backend/imported/$(file).o := -DHELPERS_CLOBBER))

KECCAK4 := s2n-bignum/x86_att/sha3/sha3_keccak4_f1600_alt
ASSEMBLY += $(KECCAK4)
AFLAGS_backend/imported/$(KECCAK4).o := -DREALIGNS_STACK

ASSEMBLY += $(patsubst %,mldsa/native/x86_64/src/mldsa_%_avx2_asm, intt ntt nttunpack pointwise \
	pointwise_acc_l4 pointwise_acc_l5 pointwise_acc_l7 poly_caddq poly_chknorm \
	poly_decompose_32 poly_decompose_88 poly_use_hint_32 poly_use_hint_88 polyz_unpack_17 \
	polyz_unpack_19 rej_uniform rej_uniform_eta2 rej_uniform_eta4)

ASSEMBLY += $(patsubst %,mlkem/native/x86_64/src/mlkem_%_avx2_asm, intt ntt nttfrombytes \
	ntttobytes nttunpack poly_mulcache_compute reduce rej_uniform tomont \
	$(foreach d,d4 d5 d10 d11,poly_compress_$d poly_decompress_$d) \
	$(foreach k,k3 k4,polyvec_basemul_acc_montgomery_cached_$k))
