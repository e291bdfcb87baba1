/* SPDX-License-Identifier: GPL-2.0-only */
/* The newest kernel's interfaces, on older ones. Kbuild finds which are there. */
#ifndef _NCR_COMPAT_H
#define _NCR_COMPAT_H

#include <crypto/blake2s.h>
#include <crypto/ghash.h>
#include <crypto/hash.h>
#include <crypto/sha2.h>
#include <linux/hrtimer.h>
#include <linux/workqueue.h>

#include "pages.h"
#include "tfm.h"

#ifndef HAVE_BLAKE2S_CTX
#define blake2s(key, key_len, in, in_len, out, out_len) \
	blake2s(out, in, key, out_len, in_len, key_len)
#endif

#ifndef HAVE_SHA256_CTX
#define sha256_ctx sha256_state
#endif

#ifndef HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/*
 * GHASH is a library, or else a transform that can fail and that @tfms keeps. The state starts
 * as zeros, and may be started again with the same key.
 */
#ifdef HAVE_GHASH_LIBRARY
#include <crypto/gf128hash.h>

struct ncr_ghash {
	struct ghash_key key;
	struct ghash_ctx ctx;
};

static inline int ncr_ghash_start(struct ncr_ghash *ghash, struct ncr_tfm_cache *tfms,
				  const u8 *key)
{
	ghash_preparekey(&ghash->key, key);
	ghash_init(&ghash->ctx, &ghash->key);
	return 0;
}

static inline int ncr_ghash_piece(void *ctx, const u8 *data, size_t len)
{
	ghash_update(ctx, data, len);
	return 0;
}

static inline int ncr_ghash_absorb(struct ncr_ghash *ghash, struct scatterlist *sg, size_t len)
{
	return ncr_pages_each_piece(sg, len, ncr_ghash_piece, &ghash->ctx);
}

static inline int ncr_ghash_end(struct ncr_ghash *ghash, u8 *value)
{
	ghash_final(&ghash->ctx, value);
	return 0;
}

static inline void ncr_ghash_release(struct ncr_ghash *ghash)
{
}
#elif IS_ENABLED(CONFIG_CRYPTO_POLYVAL_ARM64_CE)
#include "polyval.h"
#else
/* The driver that has no tables, and so takes constant time, is asynchronous. */
struct ncr_ghash {
	struct ahash_request *req;
	struct crypto_wait wait;
};

static inline int ncr_ghash_start(struct ncr_ghash *ghash, struct ncr_tfm_cache *tfms,
				  const u8 *key)
{
	struct ncr_bytes bytes = { key, GHASH_BLOCK_SIZE };
	struct crypto_ahash *tfm = ncr_tfm_ahash(tfms, "ghash", bytes);

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	ghash->req = ghash->req ?: ahash_request_alloc(tfm, GFP_KERNEL_ACCOUNT);
	if (!ghash->req)
		return -ENOMEM;
	crypto_init_wait(&ghash->wait);
	ahash_request_set_callback(ghash->req,
				   CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG,
				   crypto_req_done, &ghash->wait);
	return crypto_wait_req(crypto_ahash_init(ghash->req), &ghash->wait);
}

static inline int ncr_ghash_absorb(struct ncr_ghash *ghash, struct scatterlist *sg, size_t len)
{
	ahash_request_set_crypt(ghash->req, sg, NULL, len);
	return crypto_wait_req(crypto_ahash_update(ghash->req), &ghash->wait);
}

static inline int ncr_ghash_end(struct ncr_ghash *ghash, u8 *value)
{
	ahash_request_set_crypt(ghash->req, NULL, value, 0);
	return crypto_wait_req(crypto_ahash_final(ghash->req), &ghash->wait);
}

static inline void ncr_ghash_release(struct ncr_ghash *ghash)
{
	kfree_sensitive(ghash->req);
}
#endif

#endif /* _NCR_COMPAT_H */
