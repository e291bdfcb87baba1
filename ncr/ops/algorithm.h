/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_ALGORITHM_H
#define _NCR_ALGORITHM_H

#include "base/attrs.h"

struct ncr_key;
struct ncr_request;

/* A row of the table. Which of its last members are set says what it can do. */
struct ncr_algorithm_type {
	const char *name;
	u32 key_types;			/* a mask of enum ncr_type; zero if it takes no key */
	u64 required;			/* its parameters */
	u64 optional;			/* NCR_ATTR_INPUT_KEY too, if it is a one-way hash */
	const char *driver;		/* the crypto API's name for what does the work */

	const struct ncr_method *method;
	union {
		const struct ncr_mode *mode;
		const struct ncr_signer *signer;
		const struct ncr_rsa_padding *padding;
	};
	const struct ncr_deriver *deriver;
	const struct ncr_wrapper *wrapper;
};

const struct ncr_algorithm_type *ncr_algorithm_find(struct ncr_request *req);
int ncr_algorithm_check_key(struct ncr_request *req, const struct ncr_algorithm_type *alg,
			    const struct ncr_key *key);
int ncr_algorithm_refuse(struct ncr_request *req, const struct ncr_algorithm_type *alg);

#endif /* _NCR_ALGORITHM_H */
