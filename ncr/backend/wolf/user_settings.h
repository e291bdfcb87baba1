/* SPDX-License-Identifier: GPL-2.0-only */
/* wolfCrypt's configuration, which its sources include by this name. */
#ifndef _NCR_WOLF_USER_SETTINGS_H
#define _NCR_WOLF_USER_SETTINGS_H

#define WOLFSSL_X86_64_BUILD
#define WOLFSSL_SP_ASM
#define WOLFSSL_SP_X86_64
#define WOLFSSL_SP_X86_64_ASM
#define WOLFSSL_SP_MATH
#define HAVE___UINT128_T

#define WOLFSSL_HAVE_SP_RSA
#define WOLFSSL_HAVE_SP_DH
#define WOLFSSL_SP_4096

#define WOLFSSL_HAVE_SP_ECC
#define WOLFSSL_SP_384
#define WOLFSSL_SP_521
#define HAVE_ECC
#define HAVE_ECC384
#define HAVE_ECC521
#define ECC_USER_CURVES
#define ECC_TIMING_RESISTANT

#define HAVE_ED25519
#define WOLFSSL_SHA512

#define WOLFCRYPT_ONLY
#define SINGLE_THREADED
#define NO_ASN
#define NO_ASN_TIME
#define NO_FILESYSTEM
#define WC_RSA_BLINDING
#define WOLFSSL_SMALL_STACK

#ifndef __ASSEMBLER__
#include <stddef.h>

#include "wolf.h"

#define XMALLOC_OVERRIDE
#define XMALLOC(size, ...) ncr_section_alloc(size)
#define XFREE(pointer, ...) ((void)(pointer))

#define STRING_USER
#define XMEMCPY __builtin_memcpy
#define XMEMMOVE __builtin_memmove
#define XMEMSET __builtin_memset
#define XMEMCMP __builtin_memcmp
#define XSTRLEN __builtin_strlen
#endif

#endif /* _NCR_WOLF_USER_SETTINGS_H */
