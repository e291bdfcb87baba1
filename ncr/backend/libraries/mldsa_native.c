// SPDX-License-Identifier: GPL-2.0-only
/* mldsa-native, once for each parameter set. The first brings the code that they share. */
#define MLD_CONFIG_INTERNAL_API_QUALIFIER static __maybe_unused
#define MLD_CONFIG_MONOBUILD_KEEP_SHARED_HEADERS

#define MLD_CONFIG_MULTILEVEL_WITH_SHARED
#define MLD_CONFIG_PARAMETER_SET 44
#include <mldsa/mldsa_native_bcm.c>

#define MLD_CONFIG_MULTILEVEL_NO_SHARED
#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 65
#include <mldsa/mldsa_native_bcm.c>

#undef MLD_CONFIG_PARAMETER_SET
#define MLD_CONFIG_PARAMETER_SET 87
#include <mldsa/mldsa_native_bcm.c>
