# SPDX-License-Identifier: GPL-2.0-only
#
# Steers wolfCrypt's elliptic-curve code away from faulty helpers. Only statements are changed,
# and they are the indented lines. The replacements that are not wolfCrypt's own are in sp.c.

/^ /!b

# These tables are indexed by secret bits.
s/recode_(index|neg)_[0-9]+_([67])\[y\]/recode_\1(y, \2)/

# In 5.5.4 this drops a carry, for about one P-256 coordinate in 2^31.
s/sp_(256|384|521)_mod_mul_norm(_avx2)?_([469])\((.*), p[0-9]+_mod\)/to_montgomery_\3(\4)/

# In 5.5.4 these drop a carry when an operand is not fully reduced, which nothing ensures.
s/(sp_[0-9]+_mont_[a-z]+)_lower_/\1_/
s/sp_256_mont_dbl_sub(_avx2)?_4\((\w+), (.*), p256_mod\);/\
sp_256_mont_sub_4(\2, \3, p256_mod); sp_256_mont_dbl_4(\2, \2, p256_mod);/

# So do these in 5.7.2. Their replacements need a result that is not also the last operand.
/\(([^,]+), (.*, )?\1, p256_mod\)/b
s/sp_256_mont_tpl(_avx2)?_4\((.*), (.*), p256_mod\);/\
sp_256_mont_dbl_4(\2, \3, p256_mod); sp_256_mont_add_4(\2, \2, \3, p256_mod);/
s/sp_256_mont_rsb_sub_dbl(_avx2)?_4\((.*), (.*), (.*), p256_mod\);/\
sp_256_mont_sub_4(\2, \3, \4, p256_mod); sp_256_mont_sub_4(\2, \2, \4, p256_mod);\
sp_256_mont_sub_4(\4, \4, \2, p256_mod);/
