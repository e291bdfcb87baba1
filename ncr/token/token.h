/* SPDX-License-Identifier: GPL-2.0-only */
/* Token sessions, as the rest of ncr.ko sees them. */
#ifndef _NCR_TOKEN_H
#define _NCR_TOKEN_H

#include <linux/ncr.h>
#include <linux/notifier.h>
#include <linux/types.h>
#include <linux/uidgid.h>
#include <linux/wait.h>
#include <ncr/directory.h>

/*
 * Whether a live session of @uid has a lease on one of @keks. INVALID_UID stands
 * for any user. Never sleeps, and takes no lock.
 * -EAGAIN: a token of that user is away, or has one of @keks without a lease.
 * -EACCES: there is nothing to wait for.
 */
int ncr_token_access(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count);

/* Woken whenever the result of ncr_token_access() may have changed. */
extern wait_queue_head_t ncr_token_changed;

/* The KEKs whose leases one token has lost, each once. */
struct ncr_loss {
	unsigned int count;
	struct ncr_kek_ref keks[NCR_WIRE_MAX_KEKS];
};

bool ncr_loss_includes(const struct ncr_loss *loss, const struct ncr_kek_ref *kek);

/*
 * Called with a struct ncr_loss after a session or a lease has ended, and with no
 * lock that the functions here need. What ended does not come back until the
 * chain has returned. Calls for different tokens may overlap.
 */
extern struct blocking_notifier_head ncr_token_losses;

enum ncr_token_service {
	NCR_TOKEN_MAKE_SET = NCR_SERVICE_MAKE_SET,
	NCR_TOKEN_UNWRAP = NCR_SERVICE_UNWRAP,
	NCR_TOKEN_FRESH = NCR_SERVICE_FRESH,
};

/*
 * Called once, in process context, and must not wait for the token. @reply is
 * wiped afterwards. @err is -EAGAIN if the session or the lease ended first,
 * -EACCES if the token refused, or -EBADMSG if it could not open the descriptor.
 */
typedef void ncr_token_done_t(void *context, int err, const u8 *reply, size_t len);

/*
 * Copies @body and sends it, until it is answered, on a session for which
 * ncr_token_access(@uid, @keks, @count) holds. Does not wait. If it fails, @done
 * is not called. -EDQUOT if too many requests wait for the token already.
 */
int ncr_token_ask(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count,
		  enum ncr_token_service service, const void *body, size_t len,
		  ncr_token_done_t *done, void *context);

/*
 * Asks the tokens of @uid for that user's own current KEK, and waits killably.
 * -EAGAIN and -EACCES are as for ncr_token_access().
 */
int ncr_token_user_kek(kuid_t uid, struct ncr_kek_ref *kek);

#define NCR_LOAN_MAX_BATCH	128
#define NCR_LOAN_MAX_REPLY	(NCR_LOAN_MAX_BATCH * (NCR_DIRKEY_SIZE + NCR_WIRE_KEY_SIZE))

/* KEKs that are in this module's own memory. Its maker keeps their keys beside it. */
struct ncr_loan {
	const struct ncr_loan_ops *ops;
	struct file *device;		/* a reference, or NULL; belongs to token/ */
	unsigned int count;
	struct ncr_kek_info keks[NCR_WIRE_MAX_KEKS];
};

/**
 * struct ncr_loan_ops - what does a token's part. Both run under the token's lock.
 * @serve: Returns the length of the reply, for which there are NCR_LOAN_MAX_REPLY zeros.
 * @free: Wipes the keys.
 */
struct ncr_loan_ops {
	int (*serve)(struct ncr_loan *loan, enum ncr_token_service service, const u8 *body,
		     size_t len, u8 *reply);
	void (*free)(struct ncr_loan *loan);
};

/* As NCRIO_TOKEN_LEND, with a @request that has been checked. Takes over @loan in any case. */
int ncr_token_lend(kuid_t uid, struct ncr_loan *loan, const struct ncr_loan_request *request);

int ncr_token_init(void);
void ncr_token_exit(void);

#endif /* _NCR_TOKEN_H */
