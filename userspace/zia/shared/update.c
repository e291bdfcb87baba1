// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sodium.h>

#include "common/digest.h"
#include "common/input.h"
#include "common/memory.h"
#include "common/report.h"
#include "update.h"

#define MAGIC		"ZIAU"
#define FORMAT_VERSION	1
#define HASH_SIZE	SHA256_DIGEST_SIZE
#define FIXED_ROOM	512	/* for the fields of either part that do not repeat */

static const struct {
	int err;
	const char *text;
} errors[] = {
	{ -EPROTONOSUPPORT, "it is of an unknown version; upgrade this device's programs" },
	{ -EBADMSG, "it is not an update, or is damaged; copy it again" },
	{ -ENXIO, "it was made for another device" },
	{ -EXDEV, "it is from another domain" },
	{ -ESTALE, "this device already has a later one" },
	{ -EMEDIUMTYPE, "it comes from an old escrow, which lacks a KEK that this token holds" },
};

const char *update_error(int err)
{
	for_each_row(row, errors)
		if (row->err == err)
			return row->text;
	return strerror(-err);
}

static size_t sealed_size(const struct update *update)
{
	if (update->cert.role != NCR_ROLE_TOKEN)
		return 0;
	return crypto_box_SEALBYTES + RECEIPT_SIZE + update->kek_count * KEY_SIZE;
}

static void get_content(struct reader *in, struct update *update)
{
	struct bytes start = in->rest;

	get_bytes(in, &update->cert, sizeof(update->cert));
	get_string(in, update->user, sizeof(update->user));
	update->revoked = get_view(in, get_count(in, ROSTER_MAX_DEVICES) * PUBLIC_KEY_SIZE);
	update->kek_count = get_count(in, NCR_WIRE_MAX_KEKS);
	for (size_t i = 0; i < update->kek_count; i++) {
		get_bytes(in, &update->keks[i], sizeof(update->keks[i]));
		in->failed |= update->keks[i].name[NCR_WIRE_NAME_SIZE - 1] != '\0';
	}
	update->content = bytes_of(start.data, start.len - in->rest.len);
}

int update_parse(struct update *update, struct bytes data)
{
	struct reader in = READER(data);
	const uint8_t *signature;

	if (!bytes_equal(get_view(&in, strlen(MAGIC)), bytes_of_string(MAGIC)))
		return -EBADMSG;
	if (get_u32(&in) != FORMAT_VERSION && !in.failed)
		return -EPROTONOSUPPORT;
	get_bytes(&in, update->authority, sizeof(update->authority));
	update->serial = get_u64(&in);
	update->receipt_hash = get_view(&in, HASH_SIZE).data;
	get_content(&in, update);
	update->sealed = get_view(&in, sealed_size(update));
	signature = get_view(&in, SIGNATURE_SIZE).data;
	update->whole = data;

	if (!reader_done(&in) || !cert_is_well_formed(&update->cert) ||
	    crypto_sign_verify_detached(signature, data.data, data.len - SIGNATURE_SIZE,
					update->authority))
		return -EBADMSG;
	return 0;
}

int update_follows(const struct update *update, const struct update *current,
		   enum ncr_cert_role role, const uint8_t key[PUBLIC_KEY_SIZE])
{
	if (update->cert.role != role || memcmp(update->cert.key, key, PUBLIC_KEY_SIZE) != 0)
		return -ENXIO;
	if (!current)
		return 0;
	if (memcmp(update->authority, current->authority, PUBLIC_KEY_SIZE) != 0)
		return -EXDEV;
	return update->serial < current->serial ? -ESTALE : 0;
}

struct update *update_load(const char *path)
{
	struct update *update = xalloc(sizeof(*update));
	int err = update_parse(update, input_slurp(path, "an update"));

	if (err)
		die(STATUS_BAD_INPUT, "cannot use %s: %s", input_name(path), update_error(err));
	return update;
}

bool update_revokes(const struct update *update, const uint8_t key[PUBLIC_KEY_SIZE])
{
	for (size_t at = 0; at < update->revoked.len; at += PUBLIC_KEY_SIZE)
		if (!memcmp(update->revoked.data + at, key, PUBLIC_KEY_SIZE))
			return true;
	return false;
}

bool update_open(const struct update *update, const uint8_t box_secret[KEY_SIZE],
		 struct update_secrets *secrets)
{
	uint8_t box_key[PUBLIC_KEY_SIZE];

	sodium_memzero(secrets, sizeof(*secrets));
	return !crypto_scalarmult_base(box_key, box_secret) &&
	       !crypto_box_seal_open((uint8_t *)secrets, update->sealed.data, update->sealed.len,
				     box_key, box_secret);
}

bool update_has_receipt(const struct update *update, const uint8_t receipt[RECEIPT_SIZE])
{
	uint8_t hash[HASH_SIZE];

	DIGEST(hash, bytes_of(receipt, RECEIPT_SIZE));
	return !sodium_memcmp(hash, update->receipt_hash, sizeof(hash));
}

struct bytes update_content(const struct update *update)
{
	size_t keks = update->kek_count * sizeof(update->keks[0]);
	size_t room = FIXED_ROOM + update->revoked.len + keks;
	struct writer out = WRITER(xalloc(room), room);

	put_bytes(&out, &update->cert, sizeof(update->cert));
	put_string(&out, update->user);
	put_u16(&out, update->revoked.len / PUBLIC_KEY_SIZE);
	put_bytes(&out, update->revoked.data, update->revoked.len);
	put_u16(&out, update->kek_count);
	put_bytes(&out, update->keks, keks);
	return written(&out);
}

struct bytes update_make(const struct update *update, struct update_secrets *secrets,
			 const uint8_t box_key[PUBLIC_KEY_SIZE], const uint8_t seed[SEED_SIZE])
{
	struct bytes content = update_content(update), message;
	size_t sealed = sealed_size(update), room = FIXED_ROOM + content.len + sealed;
	struct writer out = WRITER(xalloc(room), room);

	randombytes_buf(secrets->receipt, RECEIPT_SIZE);
	put_bytes(&out, MAGIC, strlen(MAGIC));
	put_u32(&out, FORMAT_VERSION);
	put_bytes(&out, update->authority, PUBLIC_KEY_SIZE);
	put_u64(&out, update->serial);
	DIGEST(put_space(&out, HASH_SIZE), bytes_of(secrets->receipt, RECEIPT_SIZE));
	put_bytes(&out, content.data, content.len);
	if (sealed && crypto_box_seal(put_space(&out, sealed), (const uint8_t *)secrets,
				      sealed - crypto_box_SEALBYTES, box_key))
		die(STATUS_BAD_INPUT, "the token %s has an unusable key", update->cert.name);
	message = written(&out);
	authority_sign(put_space(&out, SIGNATURE_SIZE), seed, message);
	return written(&out);
}
