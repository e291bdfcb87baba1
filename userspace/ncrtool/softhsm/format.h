/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files of SoftHSM 2. Nothing here touches a file or the kernel. */
#ifndef NCRTOOL_SOFTHSM_FORMAT_H
#define NCRTOOL_SOFTHSM_FORMAT_H

#include <p11-kit/pkcs11.h>

#include "common/bytes.h"

#define HSM_MAX_ATTRS	96
#define HSM_KEY_SIZE	32

/* The attributes of token.object. */
#define HSM_LABEL	0x80005349UL
#define HSM_SERIAL	0x8000534aUL
#define HSM_USER_PIN	0x8000534dUL

/* An object as a template, in memory from xalloc(). */
struct hsm_object {
	CK_ATTRIBUTE attrs[HSM_MAX_ATTRS];
	bool is_text[HSM_MAX_ATTRS];	/* a string of bytes, which a private object encrypts */
	size_t count;
};

/* Each returns false if the data is damaged, or the PIN or the key is wrong. */
bool hsm_parse(struct bytes file, struct hsm_object *object);
bool hsm_unlock(struct bytes blob, const char *pin, uint8_t key[HSM_KEY_SIZE]);
/* Does nothing to a public object. */
bool hsm_decrypt(struct hsm_object *object, const uint8_t key[HSM_KEY_SIZE]);

/* NULL, empty, CK_UNAVAILABLE_INFORMATION and false if it is absent. */
CK_ATTRIBUTE *hsm_find(struct hsm_object *object, CK_ATTRIBUTE_TYPE type);
struct bytes hsm_bytes(struct hsm_object *object, CK_ATTRIBUTE_TYPE type);
CK_ULONG hsm_number(struct hsm_object *object, CK_ATTRIBUTE_TYPE type);
bool hsm_bool(struct hsm_object *object, CK_ATTRIBUTE_TYPE type);

#endif /* NCRTOOL_SOFTHSM_FORMAT_H */
