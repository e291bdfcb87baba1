/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * On arm64, the kernel's ciphers may be preempted, or interrupted by other users of the vector
 * registers. Their round keys are then saved in the task, and would stay there until it ends.
 */
#ifndef _NCR_VECTORS_H
#define _NCR_VECTORS_H

#include <linux/cleanup.h>
#include <linux/sched.h>
#include <linux/string.h>

static inline void ncr_wipe_saved_vectors(void)
{
#if defined(CONFIG_ARM64) && defined(HAVE_VECTORS_IN_TASK)
	memzero_explicit(&current->thread.kernel_fpsimd_state,
			 sizeof(current->thread.kernel_fpsimd_state));
#endif
}

/* guard(ncr_vectors)() is for a function that gives the crypto API a key, or uses one there. */
DEFINE_LOCK_GUARD_0(ncr_vectors, (void)0, ncr_wipe_saved_vectors())

#endif /* _NCR_VECTORS_H */
