/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An update: all that the authority has to tell one device, signed, with the KEKs sealed to that
 * device. It replaces every earlier one, and can travel by any route.
 */
#ifndef ZIA_UPDATE_H
#define ZIA_UPDATE_H

#include "roster.h"

#define UPDATE_MAX_SIZE	49152
#define RECEIPT_SIZE	32

struct update {
	/* Set by update_parse() alone, as views. */
	struct bytes whole;
	struct bytes content;		/* the fields from @cert to @keks */
	struct bytes sealed;
	const uint8_t *receipt_hash;

	uint8_t authority[PUBLIC_KEY_SIZE];
	uint64_t serial;

	struct ncr_cert cert;		/* the device's own */
	char user[NAME_SIZE];
	struct bytes revoked;		/* the keys of all the domain's revoked devices */
	size_t kek_count;
	struct ncr_kek_info keks[NCR_WIRE_MAX_KEKS];
};

/* What only the token can read. It returns the receipt to show that it has the update. */
struct update_secrets {
	uint8_t receipt[RECEIPT_SIZE];
	uint8_t keys[NCR_WIRE_MAX_KEKS][KEY_SIZE];
};

/*
 * Checks the signature by the authority that the update itself names.
 * -EPROTONOSUPPORT: its version is unknown. -EBADMSG: it is no update, or was changed.
 */
int update_parse(struct update *update, struct bytes data);
/*
 * Whether the device whose key is @key may take @update after @current, which may be NULL.
 * -ENXIO: it is another device's. -EXDEV: it is another domain's. -ESTALE: it is older.
 */
int update_follows(const struct update *update, const struct update *current,
		   enum ncr_cert_role role, const uint8_t key[PUBLIC_KEY_SIZE]);
/* A phrase for the errors above, or for any other negative errno. */
const char *update_error(int err);
/* A file that the user names. Dies unless it is an update. */
struct update *update_load(const char *path);

bool update_revokes(const struct update *update, const uint8_t key[PUBLIC_KEY_SIZE]);
bool update_open(const struct update *update, const uint8_t box_secret[KEY_SIZE],
		 struct update_secrets *secrets);
bool update_has_receipt(const struct update *update, const uint8_t receipt[RECEIPT_SIZE]);

/* Both allocate. The second fills in the receipt; for a host, @box_key is not used. */
struct bytes update_content(const struct update *update);
struct bytes update_make(const struct update *update, struct update_secrets *secrets,
			 const uint8_t box_key[PUBLIC_KEY_SIZE], const uint8_t seed[SEED_SIZE]);

#endif /* ZIA_UPDATE_H */
