/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A FIDO2 security key as a token. The key's hmac-secret gives the box key to which the authority
 * seals its KEKs, so the host can keep its update. Documentation/token-formats.md has the files.
 */
#ifndef ZIA_FIDO2_H
#define ZIA_FIDO2_H

#include "update.h"

#define FIDO2_FOLDER		"fido2"
#define CREDENTIAL_MAX_ID	1024
#define CREDENTIAL_MAX_SIZE	(CREDENTIAL_MAX_ID + 128)

struct fido2_credential {
	uint8_t key[PUBLIC_KEY_SIZE];		/* random; it only names the token */
	uint8_t box_key[PUBLIC_KEY_SIZE];
	uint8_t salt[KEY_SIZE];
	bool has_pin;
	struct bytes id;
};

/* -EPROTONOSUPPORT: its version is unknown. -EBADMSG: it is no credential. */
int fido2_credential_parse(struct fido2_credential *credential, struct bytes data);
struct bytes fido2_credential_format(const struct fido2_credential *credential);

/* The files of the token whose key is @key. */
const char *fido2_credential_path(const uint8_t key[PUBLIC_KEY_SIZE]);
const char *fido2_update_path(const uint8_t key[PUBLIC_KEY_SIZE]);

#endif /* ZIA_FIDO2_H */
