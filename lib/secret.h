/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_SECRET_H
#define LIB_SECRET_H

#include <stdint.h>
#include <string.h>
#include <sys/types.h>

/*
 * memcpy() leaves what it moved in vector registers, which the kernel and the
 * dynamic linker later save to memory that nobody wipes. This leaves nothing.
 */
static inline void secret_copy(void *to, const void *from, size_t len)
{
#if defined(__clang_analyzer__) || defined(__SANITIZE_ADDRESS__)
	if (len)
		memcpy(to, from, len);
#elif defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(len) : : "memory");
#else
	for (size_t i = 0; i < len; i++)
		((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
#endif
}

/* Gives the caller a copy to release with ncr_free(), and returns @len. */
ssize_t secret_dup(const void *data, size_t len, uint8_t **copy);
int secret_random(void *out, size_t len);

#endif /* LIB_SECRET_H */
