// SPDX-License-Identifier: GPL-2.0-only
/*
 * A token's deadline and leases. Readers compare them with the clock, so access
 * ends on time even if a timer is late. Writers read the clock inside the sequence
 * lock, so that whatever a reader has seen lapse is counted as a loss.
 */

#include <linux/bitops.h>

#include "presence.h"

static bool same_kek(const struct ncr_kek_ref *a, const struct ncr_kek_ref *b)
{
	return !memcmp(a, b, sizeof(*a));
}

bool ncr_loss_includes(const struct ncr_loss *loss, const struct ncr_kek_ref *kek)
{
	for (unsigned int i = 0; i < loss->count; i++) {
		if (same_kek(&loss->keks[i], kek))
			return true;
	}
	return false;
}

/* No other KEK is granted until this is secured, so there is room for all that can be lost. */
static void lose_lease(struct ncr_token *token, struct ncr_lease *lease)
{
	struct ncr_loss *lost = &token->lost;

	lease->granted = false;
	token->losses++;
	if (!ncr_loss_includes(lost, &lease->kek) &&
	    !WARN_ON_ONCE(lost->count == ARRAY_SIZE(lost->keks)))
		lost->keks[lost->count++] = lease->kek;
}

static int access_now(const struct ncr_token *token, const struct ncr_kek_ref *keks,
		      unsigned int count)
{
	const struct ncr_lease *lease, *end = token->leases + READ_ONCE(token->lease_count);
	/* Each read of a cached page comes here, so a deadline may pass a tick late. */
	ktime_t now = ktime_get_coarse_boottime();
	int err = -EACCES;
	unsigned int i;

	if (!token->present || now >= token->deadline)
		return -EAGAIN;
	for (lease = token->leases; lease < end; lease++) {
		for (i = 0; i < count; i++) {
			if (!same_kek(&lease->kek, &keks[i]))
				continue;
			if (lease->granted && now < lease->until)
				return 0;
			err = -EAGAIN;
		}
	}
	return err;
}

int ncr_presence_access(const struct ncr_token *token, const struct ncr_kek_ref *keks,
			unsigned int count)
{
	unsigned int seq;
	int err;

	do {
		seq = read_seqbegin(&token->presence_lock);
		err = access_now(token, keks, count);
	} while (read_seqretry(&token->presence_lock, seq));
	return err;
}

static ktime_t begin_change(struct ncr_token *token)
	__acquires(&token->presence_lock.lock)
{
	lockdep_assert_held(&token->lock);
	write_seqlock_bh(&token->presence_lock);
	return ktime_get_boottime();
}

static void end_change(struct ncr_token *token)
	__releases(&token->presence_lock.lock)
{
	write_sequnlock_bh(&token->presence_lock);
}

/* For a token that is not present: what it has said stands for one more timeout. */
void ncr_presence_expect(struct ncr_token *token, ktime_t heard)
{
	begin_change(token);
	token->deadline = heard + ncr_link_span(NCR_TIMEOUT_MS);
	end_change(token);
}

static ktime_t lease_end(const struct ncr_wire_lease *lease, ktime_t sent)
{
	return sent + ms_to_ktime(le32_to_cpu(lease->milliseconds));
}

/* Which of the poll's leases carry on from @old with no gap. */
static u64 renewed_leases(const struct ncr_lease *old, const struct ncr_wire_poll *poll,
			  ktime_t sent, ktime_t now)
{
	u64 found = 0;
	int i;

	for (i = 0; i < poll->count && now < old->until; i++) {
		if (same_kek(&old->kek, &poll->leases[i].kek) &&
		    now < lease_end(&poll->leases[i], sent))
			found |= BIT_ULL(i);
	}
	return found;
}

static void replace_leases(struct ncr_token *token, const struct ncr_wire_poll *poll, ktime_t sent,
			   ktime_t now)
{
	u64 unbroken = 0;
	int i;

	for (i = 0; i < token->lease_count; i++) {
		u64 found;

		if (!token->leases[i].granted)
			continue;
		found = renewed_leases(&token->leases[i], poll, sent, now);
		if (!found)
			lose_lease(token, &token->leases[i]);
		unbroken |= found;
	}
	for (i = 0; i < poll->count; i++) {
		struct ncr_lease *lease = &token->leases[i];

		lease->kek = poll->leases[i].kek;
		lease->until = lease_end(&poll->leases[i], sent);
		lease->granted = (unbroken & BIT_ULL(i)) ||
				 (now < lease->until && !ncr_presence_is_securing(token));
	}
	WRITE_ONCE(token->lease_count, poll->count);
}

/* An answer that comes after the deadline revives nothing. */
void ncr_presence_renew(struct ncr_token *token, const struct ncr_wire_poll *poll, ktime_t sent)
{
	ktime_t now = begin_change(token);

	if (now < token->deadline) {
		token->counts.sessions += !token->present;
		token->present = true;
		token->deadline = sent + ncr_link_span(NCR_TIMEOUT_MS);
		replace_leases(token, poll, sent, now);
	}
	end_change(token);
	wake_up_all(&ncr_token_changed);
}

/* Leases all the KEKs of the token's loan. */
void ncr_presence_lend(struct ncr_token *token, ktime_t span)
{
	const struct ncr_loan *loan = token->loan;
	ktime_t now = begin_change(token);

	token->counts.sessions++;
	token->present = true;
	token->deadline = now + span;
	for (unsigned int i = 0; i < loan->count; i++)
		token->leases[i] = (struct ncr_lease){
			loan->keks[i].kek, !ncr_presence_is_securing(token), token->deadline
		};
	WRITE_ONCE(token->lease_count, loan->count);
	end_change(token);
}

/* Ends the leases that have run out, starts those that may, and says when to look again. */
ktime_t ncr_presence_review(struct ncr_token *token)
{
	struct ncr_lease *lease, *end = token->leases + token->lease_count;
	ktime_t now = begin_change(token), next = token->deadline;

	for (lease = token->leases; lease < end; lease++) {
		if (lease->granted && now >= lease->until)
			lose_lease(token, lease);
	}
	for (lease = token->leases; lease < end; lease++) {
		lease->granted |= now < lease->until && !ncr_presence_is_securing(token);
		if (lease->granted)
			next = min(next, lease->until);
	}
	end_change(token);
	return next;
}

void ncr_presence_end(struct ncr_token *token)
{
	begin_change(token);
	for (unsigned int i = 0; i < token->lease_count; i++) {
		if (token->leases[i].granted)
			lose_lease(token, &token->leases[i]);
	}
	token->losses += token->present;
	token->present = false;
	token->deadline = KTIME_MAX;
	WRITE_ONCE(token->lease_count, 0);
	end_change(token);
}
