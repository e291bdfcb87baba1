// SPDX-License-Identifier: GPL-2.0-only
/* The table of hashes, and ways to run one. */

#include <linux/nospec.h>
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include "hash.h"
#include "pages.h"
#include "settings.h"
#include "tfm.h"

#define OID(...) .oid = { __VA_ARGS__ }, .oid_len = sizeof((u8[]){ __VA_ARGS__ })
#define NIST_OID(arc) OID(0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, arc)

static const struct ncr_hash_type hashes[] = {
	[NCR_HASH_MD5] = { "MD5", "md5", "hmac(md5)", 16, .legacy = true, .collides = true,
			   OID(0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 0x02, 0x05) },
	[NCR_HASH_SHA1] = { "SHA-1", "sha1", "hmac(sha1)", 20, .collides = true,
			    OID(0x2b, 0x0e, 0x03, 0x02, 0x1a) },
	[NCR_HASH_SHA224] = { "SHA-224", "sha224", "hmac(sha224)", 28, NIST_OID(4) },
	[NCR_HASH_SHA256] = { "SHA-256", "sha256", "hmac(sha256)", 32, NIST_OID(1) },
	[NCR_HASH_SHA384] = { "SHA-384", "sha384", "hmac(sha384)", 48, NIST_OID(2) },
	[NCR_HASH_SHA512] = { "SHA-512", "sha512", "hmac(sha512)", 64, NIST_OID(3) },
	[NCR_HASH_SHA3_224] = { "SHA3-224", "sha3-224", "hmac(sha3-224)", 28, NIST_OID(7) },
	[NCR_HASH_SHA3_256] = { "SHA3-256", "sha3-256", "hmac(sha3-256)", 32, NIST_OID(8) },
	[NCR_HASH_SHA3_384] = { "SHA3-384", "sha3-384", "hmac(sha3-384)", 48, NIST_OID(9) },
	[NCR_HASH_SHA3_512] = { "SHA3-512", "sha3-512", "hmac(sha3-512)", 64, NIST_OID(10) },
};

static struct ncr_tfm_cache unkeyed;

const struct ncr_hash_type *ncr_hash_get(enum ncr_hash id)
{
	return &hashes[array_index_nospec(id, ARRAY_SIZE(hashes))];
}

bool ncr_hash_is_known(u32 id)
{
	return id && id < ARRAY_SIZE(hashes);
}

/* The hash @id, if it may be used. */
const struct ncr_hash_type *ncr_hash_choose(struct ncr_request *req, u32 id)
{
	const struct ncr_hash_type *hash;
	int err;

	if (!ncr_hash_is_known(id))
		return ERR_PTR(ncr_fail(req, -ENOPKG, "hash %u is unknown", id));
	hash = ncr_hash_get(id);
	err = hash->legacy ? ncr_settings_check_legacy(req, hash->name) : 0;
	return err ? ERR_PTR(err) : hash;
}

/* The hash that @attr names, or else the one that NCR_ATTR_HASH does. */
const struct ncr_hash_type *ncr_hash_find(struct ncr_request *req, enum ncr_attr attr)
{
	u32 absent = ncr_attr_u32(&req->attrs, NCR_ATTR_HASH, 0);

	return ncr_hash_choose(req, ncr_attr_u32(&req->attrs, attr, absent));
}

/* Shared, and never to be freed. The functions below accept the ERR_PTR() that this may be. */
struct crypto_shash *ncr_hash_tfm(const struct ncr_hash_type *hash)
{
	return ncr_tfm_shash(&unkeyed, hash->driver, (struct ncr_bytes){});
}

/* For a key that is used once. Free it with crypto_free_shash(). */
struct crypto_shash *ncr_hmac_new(const struct ncr_hash_type *hash, struct ncr_bytes key)
{
	struct crypto_shash *tfm = crypto_alloc_shash(hash->hmac_driver, 0, 0);
	int err;

	if (IS_ERR(tfm))
		return ERR_PTR(ncr_tfm_error(PTR_ERR(tfm)));
	err = crypto_shash_setkey(tfm, key.data, key.len);
	if (err) {
		crypto_free_shash(tfm);
		return ERR_PTR(err);
	}
	return tfm;
}

void ncr_hash_exit(void)
{
	ncr_tfm_cache_clear(&unkeyed);
}

/* Free the result with kfree_sensitive(). */
struct shash_desc *ncr_hash_start(struct crypto_shash *tfm)
{
	struct shash_desc *desc;
	int err;

	if (IS_ERR(tfm))
		return ERR_CAST(tfm);
	desc = kmalloc(sizeof(*desc) + crypto_shash_descsize(tfm), GFP_KERNEL_ACCOUNT);
	if (!desc)
		return ERR_PTR(-ENOMEM);
	desc->tfm = tfm;
	err = crypto_shash_init(desc);
	if (err) {
		kfree_sensitive(desc);
		return ERR_PTR(err);
	}
	return desc;
}

static int absorb_piece(void *desc, const u8 *data, size_t len)
{
	return crypto_shash_update(desc, data, len);
}

static int absorb_list(void *desc, struct scatterlist *sg, size_t len)
{
	return ncr_pages_each_piece(sg, len, absorb_piece, desc);
}

int ncr_hash_absorb(struct shash_desc *desc, struct ncr_span span)
{
	return ncr_pages_read(span, absorb_list, desc);
}

/* Hashes the pieces end to end. @digest may be one of them. */
int ncr_hash_pieces(struct crypto_shash *tfm, const struct ncr_bytes *pieces, size_t count,
		    u8 *digest)
{
	SHASH_DESC_ON_STACK(desc, tfm);
	size_t i;
	int err;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	desc->tfm = tfm;
	err = crypto_shash_init(desc);
	for (i = 0; i < count && !err; i++)
		err = crypto_shash_update(desc, pieces[i].data, pieces[i].len);
	err = err ?: crypto_shash_final(desc, digest);
	shash_desc_zero(desc);
	return err;
}
