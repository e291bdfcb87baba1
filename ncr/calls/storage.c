// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sealing keys for user space to store. A sealed key is a header, a nonce, and
 * the key's attributes under XChaCha20-Poly1305, which authenticates the header
 * too. Documentation/formats.md describes it; stored keys rely on every byte.
 */

#include <crypto/blake2s.h>
#include <linux/random.h>
#include <linux/user_namespace.h>

#include "base/compat.h"
#include "base/request.h"
#include "base/wipe.h"
#include "calls.h"
#include "file.h"
#include "gate/gate.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"
#include "master.h"

#define SEAL_MAGIC	"NCRS"
#define SEAL_VERSION	1
#define SEALED_ATTRS	(ATTR(TYPE) | NCR_POLICY_ATTRS | ATTR(ORIGIN))
#define VALUE_ATTRS	(NCR_PART_ATTRS | ATTR(RSA_PSS) | ATTR(GATED_SECRET) | NCR_LIMIT_ATTRS)

/* Every version starts like this. @check tells damage from another version or master key. */
struct header {
	u8 magic[4];
	__le32 version;
	u8 master_id[NCR_MASTER_ID_SIZE];
	u8 check[8];
};

struct sealed {
	struct header header;
	u8 nonce[XCHACHA20POLY1305_NONCE_SIZE];
	u8 text[];
};

#define SEAL_OVERHEAD (sizeof(struct sealed) + CHACHA20POLY1305_AUTHTAG_SIZE)

static void compute_check(const struct header *header, u8 *check)
{
	blake2s(NULL, 0, (const u8 *)header, offsetof(struct header, check), check,
		sizeof(header->check));
}

/* Seals the @len bytes of text in place, and writes the result. There is room for the tag. */
static long seal_bytes(struct ncr_request *req, struct sealed *sealed, size_t len)
{
	struct ncr_master master;
	int err;

	err = ncr_master_get(req, NULL, &master);
	if (err)
		return err;

	memcpy(sealed->header.magic, SEAL_MAGIC, sizeof(sealed->header.magic));
	sealed->header.version = cpu_to_le32(SEAL_VERSION);
	memcpy(sealed->header.master_id, master.id, sizeof(master.id));
	compute_check(&sealed->header, sealed->header.check);
	get_random_bytes(sealed->nonce, sizeof(sealed->nonce));
	xchacha20poly1305_encrypt(sealed->text, sealed->text, len, (u8 *)&sealed->header,
				  sizeof(sealed->header), sealed->nonce, master.seal_key);
	memzero_explicit(&master, sizeof(master));

	return ncr_request_write(req, sealed, len + SEAL_OVERHEAD) ?: len + SEAL_OVERHEAD;
}

static int bad_blob(struct ncr_request *req)
{
	return ncr_fail(req, -EBADMSG, "the sealed key is damaged");
}

static int check_header(struct ncr_request *req, const struct header *header, size_t len)
{
	u8 check[sizeof(header->check)];

	if (len < sizeof(*header) || memcmp(header->magic, SEAL_MAGIC, sizeof(header->magic)))
		return ncr_fail(req, -EBADMSG, "this is not a sealed key, or it is damaged");
	compute_check(header, check);
	if (memcmp(check, header->check, sizeof(check)))
		return bad_blob(req);
	if (le32_to_cpu(header->version) != SEAL_VERSION)
		return ncr_fail(req, -EPROTONOSUPPORT,
				"the key is sealed in format %u, which needs a newer module",
				le32_to_cpu(header->version));
	return len < SEAL_OVERHEAD ? bad_blob(req) : 0;
}

static int unseal_bytes(struct ncr_request *req, struct sealed *sealed, size_t len)
{
	struct ncr_master master;
	bool good;
	int err;

	err = check_header(req, &sealed->header, len) ?:
	      ncr_master_get(req, sealed->header.master_id, &master);
	if (err)
		return err;
	good = xchacha20poly1305_decrypt(sealed->text, sealed->text, len - sizeof(*sealed),
					 (u8 *)&sealed->header, sizeof(sealed->header),
					 sealed->nonce, master.seal_key);
	memzero_explicit(&master, sizeof(master));
	return good ? 0 : bad_blob(req);
}

static int restore_gate(struct ncr_request *req, struct ncr_key *key, const struct ncr_attrs *attrs)
{
	if (key->policy.gate != NCR_GATE_NONE)
		return ncr_gate_attach(req, key, ncr_attr_bytes(attrs, NCR_ATTR_GATED_SECRET));
	return attrs->present & ATTR(GATED_SECRET) ? bad_blob(req) : 0;
}

/* Whoever has the master key can write these, so they get the checks that memory safety needs. */
static struct ncr_key *restore_key(struct ncr_request *req, const void *text, size_t len)
{
	const struct ncr_key_type *type;
	struct ncr_policy policy = {};
	struct ncr_attrs attrs;
	struct ncr_key *key;
	int err;

	err = ncr_attrs_parse(req, &attrs, text, len) ?:
	      ncr_attrs_expect(req, attrs.present, SEALED_ATTRS, VALUE_ATTRS) ?:
	      ncr_policy_read(req, &policy, &attrs, &init_user_ns);
	if (err)
		return ERR_PTR(err);
	type = ncr_key_type_find(req, &attrs);
	if (IS_ERR(type))
		return ERR_CAST(type);

	key = ncr_request_new_key(req, type, &policy, ncr_attr_u32(&attrs, NCR_ATTR_ORIGIN, 0));
	if (IS_ERR(key))
		return key;
	err = restore_gate(req, key, &attrs) ?: ncr_key_restore(req, key, &attrs);
	return err ? ERR_PTR(err) : key;
}

/* The key in a blob that has been decrypted, if the caller may have it. */
static struct ncr_key *open_text(struct ncr_request *req, const struct sealed *sealed)
{
	struct ncr_key *key = restore_key(req, sealed->text, req->in.len - SEAL_OVERHEAD);
	int err = IS_ERR(key) ? ncr_stored_error(PTR_ERR(key)) :
				ncr_tally_attach(key, true);

	if (!err)
		err = ncr_access_key(req, key, NCR_USE_HOLD);
	return err ? ERR_PTR(err) : key;
}

long ncr_call_seal(struct ncr_request *req)
{
	struct ncr_key *key = ncr_request_key(req, NCR_ATTR_KEY, NCR_USE_HOLD);
	struct ncr_stream *stream __free(wipe) = ncr_stream_new();
	struct sealed *sealed;

	if (IS_ERR(key))
		return PTR_ERR(key);
	if (!stream)
		return -ENOMEM;
	sealed = ncr_stream_extend(stream, sizeof(*sealed));
	ncr_key_write(key, stream, SEALED_ATTRS | VALUE_ATTRS, &init_user_ns);
	if (!ncr_stream_extend(stream, CHACHA20POLY1305_AUTHTAG_SIZE))
		return -E2BIG;
	return ncr_tally_attach(key, true) ?: seal_bytes(req, sealed, stream->len - SEAL_OVERHEAD);
}

long ncr_call_unseal(struct ncr_request *req)
{
	struct sealed *sealed __free(wipe) = ncr_request_input(req);
	struct ncr_key *key;
	int err;

	err = PTR_ERR_OR_ZERO(sealed) ?: unseal_bytes(req, sealed, req->in.len);
	if (err)
		return err;
	key = open_text(req, sealed);
	return IS_ERR(key) ? PTR_ERR(key) : ncr_file_add_key(req, key);
}

/* The administrator rotates the master key for every blob, even one that it could not load. */
long ncr_call_reseal(struct ncr_request *req)
{
	struct sealed *sealed __free(wipe) = ncr_request_input(req);
	int err;

	err = PTR_ERR_OR_ZERO(sealed) ?: unseal_bytes(req, sealed, req->in.len);
	if (!err && !ncr_access_is_admin())
		err = PTR_ERR_OR_ZERO(open_text(req, sealed));
	return err ?: seal_bytes(req, sealed, req->in.len - SEAL_OVERHEAD);
}
