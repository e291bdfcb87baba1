/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Security keys that are plugged in, through libfido2. These die when they fail. */
#ifndef FIDO2_DEVICE_H
#define FIDO2_DEVICE_H

#include <fido.h>

#include "zia/shared/fido2.h"

struct security_key {
	fido_dev_t *device;
	int node;		/* its hidraw device, which hangs up when it is pulled out */
	struct security_key *next;
};

/* NULL if there is none. */
struct security_key *security_keys_open(void);
/* Needs no touch and no PIN. */
bool security_key_has(struct security_key *key, const struct fido2_credential *credential);
void security_key_expect_extension(struct security_key *key);
/* How often its PIN may still be wrong. Dies if that is never. */
int security_key_pin_tries(struct security_key *key);

/* Each needs a touch. @pin may be NULL. */
struct bytes security_key_make_credential(struct security_key *key, const char *pin);
const uint8_t *security_key_secret(struct security_key *key,
				   const struct fido2_credential *credential, const char *pin);

#endif /* FIDO2_DEVICE_H */
