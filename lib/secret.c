// SPDX-License-Identifier: LGPL-2.1-or-later
/* Making, copying and wiping bytes that nobody else may learn. */
#include <malloc.h>
#include <ncr/ncr.h>
#include <stdlib.h>
#include <sys/random.h>

#include "error.h"
#include "secret.h"

void ncr_free(void *data)
{
	if (!data)
		return;
	explicit_bzero(data, malloc_usable_size(data));
	free(data);
}

ssize_t secret_dup(const void *data, size_t len, uint8_t **copy)
{
	*copy = malloc(len ?: 1);
	if (!*copy)
		return fail_memory();
	secret_copy(*copy, data, len);
	return (ssize_t)len;
}

int secret_random(void *out, size_t len)
{
	for (size_t done = 0; done < len;) {
		ssize_t got = getrandom((uint8_t *)out + done, len - done, 0);

		if (got < 0 && errno != EINTR)
			return fail_errno("cannot get random bytes");
		if (got > 0)
			done += got;
	}
	return 0;
}
