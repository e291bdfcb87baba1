/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_OUTPUT_H
#define NCR_PKCS11_OUTPUT_H

#include <string.h>

#include "cryptoki.h"

/*
 * Hands @count items of @size bytes to the caller, by the standard's convention:
 * *@room always becomes @count, and a NULL @out asks for nothing more.
 */
static inline CK_RV output_array(void *out, CK_ULONG *room, const void *items, size_t count,
				 size_t size)
{
	CK_ULONG had;

	if (!room)
		return CKR_ARGUMENTS_BAD;
	had = out ? *room : count;
	*room = count;
	if (had < count)
		return CKR_BUFFER_TOO_SMALL;
	if (out && count)
		memcpy(out, items, count * size);
	return CKR_OK;
}

#endif /* NCR_PKCS11_OUTPUT_H */
