/* SPDX-License-Identifier: GPL-2.0-only */
/* How mldsa-native is built. It runs in a section, and takes its memory from an arena. */
#ifndef _NCR_MLDSA_NATIVE_CONFIG_H
#define _NCR_MLDSA_NATIVE_CONFIG_H

#include "arena.h"
#include "section.h"

#define MLD_CONFIG_NAMESPACE_PREFIX mldsa
#define MLD_CONFIG_MULTILEVEL_BUILD
#define MLD_CONFIG_CORE_API_ONLY
#define MLD_CONFIG_NO_RANDOMIZED_API

#define MLD_CONFIG_FIPS202_CUSTOM_HEADER "libraries/fips202.h"
#define MLD_CONFIG_FIPS202X4_CUSTOM_HEADER "libraries/fips202.h"

#define MLD_CONFIG_USE_NATIVE_BACKEND_ARITH
#define MLD_CONFIG_ARITH_BACKEND_FILE NCR_LATTICE_ROUTINES
#define MLD_CONFIG_CUSTOM_CAPABILITY_FUNC
#define mld_sys_check_capability(capability) ncr_cpu_is_fast

#define MLD_CONFIG_CUSTOM_ZEROIZE
#define mld_zeroize memzero_explicit

#define MLD_CONFIG_CONTEXT_PARAMETER
#define MLD_CONFIG_CONTEXT_PARAMETER_TYPE struct ncr_arena *
#define MLD_CONFIG_CUSTOM_ALLOC_FREE
#define MLD_CUSTOM_ALLOC(name, type, count, arena) \
	typeof(type) *name = ncr_arena_take(arena, (count) * sizeof(typeof(type)))
#define MLD_CUSTOM_FREE(name, type, count, arena) ncr_arena_give_back(arena, name)

/* A signature takes any number of attempts. Other tasks may run between them. */
#define MLD_CONFIG_SIGN_HOOK_ATTEMPT

static noinline int mld_sign_hook_attempt(u16 attempt, struct ncr_arena *arena)
{
	ncr_section_yield();
	ncr_vectors_are_lost();
	return 0;
}

#endif /* _NCR_MLDSA_NATIVE_CONFIG_H */
