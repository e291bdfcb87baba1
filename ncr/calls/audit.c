// SPDX-License-Identifier: GPL-2.0-only
/* Audit records. They hold what a key is and who asked, and never a secret or a user's text. */

#include <linux/audit.h>
#include <linux/cred.h>
#include <linux/jiffies.h>
#include <linux/spinlock.h>

#include "audit.h"
#include "base/account.h"
#include "base/request.h"
#include "key/key.h"

#define INTERVAL	(5 * HZ)
#define BURST		50
#define PUBLIC_BYTES	8

struct limit {
	unsigned long start;
	unsigned int logged;
	unsigned int suppressed;
};

/* Kept by uid and not by account, which closing a file would reset. */
static struct limit limits[NCR_ACCOUNT_BUCKETS][NCR_AUDIT_KINDS];
static DEFINE_SPINLOCK(limits_lock);

/* Whether to log. If so, @suppressed is how many records were left out before this one. */
static bool within_rate(enum ncr_audit_kind kind, unsigned int *suppressed)
{
	struct limit *limit = &limits[ncr_account_bucket(current_cred())][kind];
	bool admitted;

	spin_lock(&limits_lock);
	if (!limit->logged || !time_in_range_open(jiffies, limit->start, limit->start + INTERVAL)) {
		limit->start = jiffies;
		limit->logged = 0;
	}
	admitted = limit->logged < BURST;
	*suppressed = limit->suppressed;
	limit->logged += admitted;
	limit->suppressed = admitted ? 0 : limit->suppressed + 1;
	spin_unlock(&limits_lock);
	return admitted;
}

static bool is_refusal(long result)
{
	switch (result) {
	case -EACCES:
	case -EPERM:
	case -ESRCH:
	case -EKEYEXPIRED:
	case -EAGAIN:
	case -EDQUOT:
	case -ENOPROTOOPT:
	case -EFBIG:
	case -EXDEV:
	case -EEXIST:
	case -EBADMSG:
	case -EIO:
		return true;
	default:
		return false;
	}
}

static void log_key(struct audit_buffer *ab, const struct ncr_key *key)
{
	struct ncr_bytes public = ncr_key_public_value(key);

	audit_log_format(ab, " key_type=%s key_bits=%u key_flags=%#x ouid=%u ogid=%u",
			 key->type->name, key->bits, key->policy.flags,
			 from_kuid(&init_user_ns, key->policy.owner),
			 from_kgid(&init_user_ns, key->policy.group));
	if (public.len)
		audit_log_format(ab, " key_public=%*phN", PUBLIC_BYTES, public.data);
}

/* @kind is what the call counts as if it succeeds. */
void ncr_audit(const struct ncr_request *req, const char *op, enum ncr_audit_kind kind,
	       long result)
{
	const struct ncr_key *key = req->key_count ? req->keys[req->key_count - 1] : NULL;
	struct audit_buffer *ab;
	unsigned int suppressed = 0;

	if (result < 0 && !req->disclosed)
		kind = is_refusal(result) ? NCR_AUDIT_REFUSAL : NCR_AUDIT_NONE;
	else if (key && key->class == NCR_CLASS_PUBLIC && !(key->policy.flags & NCR_KEY_WRAP))
		kind = NCR_AUDIT_NONE;
	if (req->audited)
		key = req->audited;
	else if (kind == NCR_AUDIT_NONE || !within_rate(kind, &suppressed))
		return;

	ab = audit_log_start(audit_context(), GFP_KERNEL, AUDIT_KERNEL_OTHER);
	if (!ab)
		return;
	audit_log_format(ab, "module=ncr op=%s", op);
	if (key)
		log_key(ab, key);
	if (result < 0)
		audit_log_format(ab, " errno=%ld reason=\"%s\"", -result, req->reason);
	audit_log_format(ab, " suppressed=%u", suppressed);
	audit_log_task_info(ab);
	audit_log_format(ab, " res=%d", result >= 0);
	audit_log_end(ab);
}
