// SPDX-License-Identifier: GPL-2.0-only
/* mlkem-native, once for each parameter set. The first brings the code that they share. */
#define MLK_CONFIG_INTERNAL_API_QUALIFIER static __maybe_unused
#define MLK_CONFIG_MONOBUILD_KEEP_SHARED_HEADERS

#define MLK_CONFIG_MULTILEVEL_WITH_SHARED
#define MLK_CONFIG_PARAMETER_SET 768
#include <mlkem/mlkem_native_bcm.c>

#define MLK_CONFIG_MULTILEVEL_NO_SHARED
#undef MLK_CONFIG_PARAMETER_SET
#define MLK_CONFIG_PARAMETER_SET 1024
#include <mlkem/mlkem_native_bcm.c>
