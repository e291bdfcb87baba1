/* SPDX-License-Identifier: GPL-2.0-only */
/* wolfCrypt's assembly, as mend-asm.awk left it. */
#include <wolfcrypt/src/sp_x86_64_asm.S>
