/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_REQUEST_H
#define NCR_PKCS11_REQUEST_H

#include "mechanism.h"

/* A mechanism that is ready for the kernel. All zeros is empty. */
struct request {
	const struct mechanism *mechanism;
	struct ncr_params *params;
	struct object *object;		/* NULL for a digest */
	int key;			/* the kernel's handle for it */
};

/*
 * Finds the mechanism and the key, checks that they suit @function and each other,
 * and reads the parameter. Whatever it returns, the caller clears @request.
 */
CK_RV request_prepare(struct request *request, const struct slot *slot, CK_FLAGS function,
		      const CK_MECHANISM *given, CK_OBJECT_HANDLE key);
void request_clear(struct request *request);

#define scoped_request __attribute__((cleanup(request_clear)))

#endif /* NCR_PKCS11_REQUEST_H */
