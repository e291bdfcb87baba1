/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_MECHANISM_H
#define NCR_PKCS11_MECHANISM_H

#include "object.h"

#define MAX_MECHANISMS 160

/* A mechanism's parameter on its way to the kernel. */
struct parameter {
	const void *data;
	size_t len;
	const struct mechanism *mechanism;
	const struct object *key;	/* NULL for a digest */
	struct ncr_params *params;	/* has the mechanism's algorithm and hash already */
};

struct mechanism {
	CK_MECHANISM_TYPE type;
	CK_FLAGS flags;			/* the functions that it serves */
	uint32_t types;			/* the key types that it takes or makes */
	enum ncr_algorithm algorithm;
	enum ncr_hash hash;
	/* False if the parameter is wrong. NULL if there must be none. */
	bool (*parse)(const struct parameter *parameter);
};

bool mechanism_legacy_on(void);

/* These three leave out legacy mechanisms while the kernel has them off. */
size_t mechanism_list(CK_MECHANISM_TYPE list[MAX_MECHANISMS]);
CK_RV mechanism_describe(CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info);
CK_RV mechanism_find(const CK_MECHANISM *given, CK_FLAGS function,
		     const struct mechanism **mechanism);

/* False if @key is for RSA-PSS alone, and the mechanism is another or has another hash. */
bool mechanism_within_limits(const struct mechanism *mechanism, const struct object *key);
/* The mechanisms that work with @key. */
size_t mechanism_list_for(const struct object *key, CK_MECHANISM_TYPE list[MAX_MECHANISMS]);

#endif /* NCR_PKCS11_MECHANISM_H */
