/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_ERROR_H
#define NCR_PKCS11_ERROR_H

#include <errno.h>

#include "cryptoki.h"

/* What libncr was asked to do. One errno stands for a different code in each. */
enum error_context {
	IN_OPERATION = BIT(0),
	IN_DECRYPT = BIT(1),
	IN_MAKE = BIT(2),	/* generating, importing or copying a key */
	IN_DERIVE = BIT(3),
	IN_WRAP = BIT(4),
	IN_UNWRAP = BIT(5),
	IN_LOAD = BIT(6),	/* sealing, unsealing or describing a key */
	IN_STORE = BIT(7),
	IN_TOKEN = BIT(8),	/* making a named token, or using its PINs */
};

/*
 * The code for what libncr has just returned: CKR_OK unless that is negative.
 * Logs the cause where the code would leave the operator guessing.
 */
CK_RV error_code(long result, enum error_context context);

#endif /* NCR_PKCS11_ERROR_H */
