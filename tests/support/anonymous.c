// SPDX-License-Identifier: GPL-2.0-or-later
/* In C, since Python would change its own data between the copy and the move. */
#include <string.h>
#include <sys/mman.h>

int make_anonymous(void *start, size_t size);

/* Replaces a mapping with a copy that has no file. */
int make_anonymous(void *start, size_t size)
{
	void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (copy == MAP_FAILED)
		return -1;
	memcpy(copy, start, size);
	return mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start ? 0 : -1;
}
