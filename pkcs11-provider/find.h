/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_FIND_H
#define NCR_PKCS11_FIND_H

#include <stdbool.h>
#include <stddef.h>

#include "cryptoki.h"

/* The results of C_FindObjectsInit(). All zeros when no search is active. */
struct search {
	bool active;
	CK_OBJECT_HANDLE *handles;
	size_t count;
	size_t room;
	size_t next;
};

void find_end(struct search *search);

#endif /* NCR_PKCS11_FIND_H */
