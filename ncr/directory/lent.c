// SPDX-License-Identifier: GPL-2.0-only
/* The token's part, for KEKs that are lent to this module: see Documentation/kek-sets.md. */

#include <crypto/skcipher.h>
#include <linux/random.h>
#include <linux/uaccess.h>
#include <ncr/vectors.h>

#include "backend/backend.h"
#include "base/keywrap.h"
#include "base/request.h"
#include "base/tfm.h"
#include "base/wipe.h"
#include "descriptor.h"
#include "key/access.h"
#include "lent.h"
#include "token/calls.h"

#define KEY_SIZE	NCR_KDF_KEY_SIZE

/* Under its token's lock. The transforms are made first, since that may load a module. */
struct lent {
	struct ncr_loan loan;
	struct ncr_siv siv;
	struct crypto_skcipher *wrapper;
	u8 slot_keys[NCR_WIRE_MAX_KEKS][NCR_KDF_SIZE];
	u8 set_key[KEY_SIZE];
};

static int find_lent_kek(const struct lent *lent, const struct ncr_kek_ref *ref)
{
	for (unsigned int i = 0; i < lent->loan.count; i++) {
		if (!memcmp(&lent->loan.keks[i].kek, ref, sizeof(*ref)))
			return i;
	}
	return -EACCES;
}

/* Any KEK opens a set, so an untrusted one would open what a trusted one is to guard. */
static int lent_make_set(struct lent *lent, const u8 *body, size_t len, u8 *reply)
{
	struct ncr_descriptor *descriptor = (struct ncr_descriptor *)reply;
	struct ncr_siv_context context;
	unsigned int trusted = 0;

	ncr_descriptor_init(descriptor, len / sizeof(*descriptor->keks), false);
	memcpy(descriptor->keks, body, len);
	context = ncr_descriptor_context(descriptor);
	get_random_bytes(lent->set_key, KEY_SIZE);
	for (unsigned int i = 0; i < descriptor->count; i++) {
		int at = find_lent_kek(lent, &descriptor->keks[i]);
		int err = min(at, 0) ?: ncr_siv_set_key(&lent->siv, lent->slot_keys[at]) ?:
			  ncr_siv_encrypt(&lent->siv, &context, lent->set_key, KEY_SIZE,
					  reply + context.len + i * NCR_SLOT_SIZE);

		if (err)
			return err;
		trusted += !!(lent->loan.keks[at].flags & NCR_KEK_TRUSTED);
	}
	return trusted && trusted < descriptor->count ? -EACCES : ncr_descriptor_size(descriptor);
}

/* Gives the wrapper the set's key. */
static int lent_open_set(struct lent *lent, const struct ncr_descriptor *descriptor)
{
	const struct ncr_siv_context context = ncr_descriptor_context(descriptor);
	const u8 *slot = (const u8 *)descriptor + context.len;
	int err = -EACCES;

	for (unsigned int i = 0; err && i < descriptor->count; i++, slot += NCR_SLOT_SIZE) {
		int at = find_lent_kek(lent, &descriptor->keks[i]);

		if (at >= 0)
			err = ncr_siv_set_key(&lent->siv, lent->slot_keys[at]) ?:
			      ncr_siv_decrypt(&lent->siv, &context, slot, NCR_SLOT_SIZE,
					      lent->set_key);
	}
	return err ?: crypto_skcipher_setkey(lent->wrapper, lent->set_key, KEY_SIZE);
}

static int lent_unwrap(struct lent *lent, const u8 *wrapped, unsigned int count, u8 *reply)
{
	u8 text[NCR_DIRKEY_SIZE];
	u8 *out = reply;

	for (; count; count--, wrapped += sizeof(text), out += 1 + KEY_SIZE) {
		int err;

		memcpy(text, wrapped, sizeof(text));
		err = ncr_kw_decrypt(lent->wrapper, text, sizeof(text));
		*out = !err;
		if (!err)
			memcpy(out + 1, text + NCR_WRAP_ALIGN, KEY_SIZE);
		memzero_explicit(text, sizeof(text));
		if (err && err != -EBADMSG)
			return err;
	}
	return out - reply;
}

static int lent_fresh(struct lent *lent, unsigned int count, u8 *reply)
{
	u8 *out = reply;
	int err = 0;

	for (; count && !err; count--, out += NCR_DIRKEY_SIZE + KEY_SIZE) {
		get_random_bytes(out + NCR_DIRKEY_SIZE, KEY_SIZE);
		memcpy(out + NCR_WRAP_ALIGN, out + NCR_DIRKEY_SIZE, KEY_SIZE);
		err = ncr_kw_encrypt(lent->wrapper, out, NCR_DIRKEY_SIZE);
	}
	return err ?: out - reply;
}

static int lent_use_set(struct lent *lent, enum ncr_token_service service, const u8 *body,
			size_t len, u8 *reply)
{
	const struct ncr_descriptor *descriptor = (const struct ncr_descriptor *)body;
	size_t size = ncr_descriptor_size(descriptor);
	bool unwraps = service == NCR_TOKEN_UNWRAP;
	unsigned int count = unwraps ? (len - size) / NCR_DIRKEY_SIZE : body[size];

	if (WARN_ON_ONCE(count > NCR_LOAN_MAX_BATCH))
		return -EINVAL;
	return lent_open_set(lent, descriptor) ?:
	       unwraps ? lent_unwrap(lent, body + size, count, reply) :
			 lent_fresh(lent, count, reply);
}

/* The requests are this module's own, and so are well formed. */
static int lent_serve(struct ncr_loan *loan, enum ncr_token_service service, const u8 *body,
		      size_t len, u8 *reply)
{
	struct lent *lent = container_of(loan, struct lent, loan);

	guard(ncr_vectors)();
	return service == NCR_TOKEN_MAKE_SET ? lent_make_set(lent, body, len, reply) :
					       lent_use_set(lent, service, body, len, reply);
}

static void lent_free(struct ncr_loan *loan)
{
	struct lent *lent = container_of(loan, struct lent, loan);

	crypto_free_skcipher(lent->wrapper);
	ncr_siv_exit(&lent->siv);
	kfree_sensitive(lent);
}

static const struct ncr_loan_ops lent_ops = { .serve = lent_serve, .free = lent_free };

static noinline int lent_fill(struct lent *lent, const struct ncr_loan_request *request)
{
	int err = 0;

	lent->loan.count = request->count;
	for (unsigned int i = 0; !err && i < request->count; i++) {
		lent->loan.keks[i] = request->keks[i].info;
		err = ncr_descriptor_slot_key(&lent->siv, request->keks[i].key, lent->slot_keys[i]);
	}
	return err;
}

static struct ncr_loan *lent_new(const struct ncr_loan_request *request)
{
	struct lent *lent = kzalloc(sizeof(*lent), GFP_KERNEL);
	int err = lent ? ncr_siv_init(&lent->siv) : -ENOMEM;

	if (err) {
		kfree(lent);
		return ERR_PTR(err);
	}
	lent->loan.ops = &lent_ops;
	lent->wrapper = crypto_alloc_skcipher("ecb(aes)", 0, 0);
	err = ncr_tfm_error(PTR_ERR_OR_ZERO(lent->wrapper)) ?:
	      ncr_wipe_stack(lent_fill(lent, request));
	if (!err)
		return &lent->loan;
	lent_free(&lent->loan);
	return ERR_PTR(err);
}

static int check_loan(struct ncr_request *req, const struct ncr_loan_request *request)
{
	if ((!request->count && !(request->flags & NCR_LOAN_STAYS)) ||
	    request->count > NCR_WIRE_MAX_KEKS)
		return ncr_fail(req, -EINVAL, "a loan has from 1 to %u KEKs", NCR_WIRE_MAX_KEKS);
	if (!request->seconds || request->seconds > NCR_MAX_LOAN_SECONDS)
		return ncr_fail(req, -EINVAL, "a loan lasts from 1 to %u seconds",
				NCR_MAX_LOAN_SECONDS);
	if (request->name[sizeof(request->name) - 1] || request->reserved ||
	    request->flags & ~(NCR_LOAN_STAYS | NCR_LOAN_DEVICE))
		return ncr_fail(req, -EINVAL, "the loan has an unended name or unknown bits");
	return 0;
}

long ncr_call_token_lend(struct ncr_request *req)
{
	struct ncr_loan_request *request __free(wipe) = NULL;
	struct ncr_loan *loan;
	kuid_t uid;
	int err;

	err = ncr_access_admin(req, "lend KEKs") ?: ncr_token_named_user(req, &uid);
	if (err)
		return err;
	if (req->in.len != sizeof(*request))
		return ncr_fail(req, -EMSGSIZE, "a loan has %zu bytes", sizeof(*request));
	request = kmalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	if (copy_from_user(request, req->in.addr, sizeof(*request)))
		return -EFAULT;
	loan = ERR_PTR(check_loan(req, request)) ?: lent_new(request);
	err = PTR_ERR_OR_ZERO(loan) ?: ncr_token_lend(uid, loan, request);
	if (err == -ENOMEDIUM)
		return ncr_fail(req, err, "the token is locked out; unlock it first");
	return err;
}
