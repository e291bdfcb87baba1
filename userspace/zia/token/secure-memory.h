/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory for secrets: never swapped out, and never in a core dump. */
#ifndef TOKEN_SECURE_MEMORY_H
#define TOKEN_SECURE_MEMORY_H

#include <stddef.h>

/* Zeroed, and for the life of the process. Dies if it cannot be locked. */
void *secure_alloc(size_t size);
/* Each acts on as much stack below its caller as any work on a secret uses. */
void secure_lock_stack(void);
void secure_wipe_stack(void);

#endif /* TOKEN_SECURE_MEMORY_H */
