/* SPDX-License-Identifier: GPL-2.0-only */
/* How mlkem-native is built. It runs in a section, and takes its memory from an arena. */
#ifndef _NCR_MLKEM_NATIVE_CONFIG_H
#define _NCR_MLKEM_NATIVE_CONFIG_H

#include "arena.h"
#include "section.h"

#define MLK_CONFIG_NAMESPACE_PREFIX mlkem
#define MLK_CONFIG_MULTILEVEL_BUILD
#define MLK_CONFIG_NO_RANDOMIZED_API

#define MLK_CONFIG_FIPS202_CUSTOM_HEADER "libraries/fips202.h"
#define MLK_CONFIG_FIPS202X4_CUSTOM_HEADER "libraries/fips202.h"

#define MLK_CONFIG_USE_NATIVE_BACKEND_ARITH
#define MLK_CONFIG_ARITH_BACKEND_FILE NCR_LATTICE_ROUTINES
#define MLK_CONFIG_CUSTOM_CAPABILITY_FUNC
#define mlk_sys_check_capability(capability) ncr_cpu_is_fast

#define MLK_CONFIG_CUSTOM_ZEROIZE
#define mlk_zeroize memzero_explicit

#define MLK_CONFIG_CONTEXT_PARAMETER
#define MLK_CONFIG_CONTEXT_PARAMETER_TYPE struct ncr_arena *
#define MLK_CONFIG_CUSTOM_ALLOC_FREE
#define MLK_CUSTOM_ALLOC(name, type, count, arena) \
	typeof(type) *name = ncr_arena_take(arena, (count) * sizeof(typeof(type)))
#define MLK_CUSTOM_FREE(name, type, count, arena) ncr_arena_give_back(arena, name)

#endif /* _NCR_MLKEM_NATIVE_CONFIG_H */
