// SPDX-License-Identifier: GPL-2.0-only
/* Which tokens stand for which users. Throughout, INVALID_UID means any user. */

#include <linux/rculist.h>

#include "power.h"
#include "presence.h"
#include "registry.h"
#include "state.h"

/* In order of id. Read under RCU. */
static LIST_HEAD(tokens);
static u32 last_id;
static unsigned int removals;	/* that have ended; read with no lock too */
/* For changing those, and for each token's @leaving. Never held while a token is secured. */
static DEFINE_MUTEX(tokens_lock);

static bool stands_for(const struct ncr_token *token, kuid_t uid)
{
	return !uid_valid(uid) || uid_eq(token->uid, uid);
}

int ncr_token_access(kuid_t uid, const struct ncr_kek_ref *keks, unsigned int count)
{
	const struct ncr_token *token;
	int err = -EACCES;

	guard(rcu)();
	list_for_each_entry_rcu(token, &tokens, node) {
		int result;

		if (!stands_for(token, uid))
			continue;
		result = ncr_presence_access(token, keks, count);
		if (!result)
			return 0;
		if (result == -EAGAIN)
			err = result;
	}
	return err;
}

/* A reference to the first token of @uid whose id is @first or above, or NULL. */
struct ncr_token *ncr_registry_find(kuid_t uid, u32 first)
{
	struct ncr_token *token;

	guard(rcu)();
	list_for_each_entry_rcu(token, &tokens, node) {
		if (token->id >= first && stands_for(token, uid) &&
		    refcount_inc_not_zero(&token->ref))
			return token;
	}
	return NULL;
}

/* Steps through the tokens of @uid, from NULL back to NULL. *@token is a reference. */
bool ncr_registry_next(kuid_t uid, struct ncr_token **token)
{
	struct ncr_token *previous __free(token) = *token;

	*token = ncr_registry_find(uid, previous ? previous->id + 1 : 0);
	return *token;
}

static struct ncr_token *find_or_add(kuid_t uid, const u8 *key)
{
	struct ncr_token *token;

	list_for_each_entry(token, &tokens, node) {
		if (uid_eq(token->uid, uid) && !memcmp(token->key, key, sizeof(token->key)))
			return token;
	}
	token = last_id < S32_MAX ? ncr_token_new(++last_id, uid, key) : NULL;
	if (token)
		list_add_tail_rcu(&token->node, &tokens);
	return token;
}

/* -EAGAIN: it is being removed, and must not be enrolled again before it is secured. */
static struct ncr_token *try_to_enrol(kuid_t uid, const u8 *key)
{
	struct ncr_token *token;

	guard(mutex)(&tokens_lock);
	token = find_or_add(uid, key);
	if (!token || token->leaving)
		return ERR_PTR(token ? -EAGAIN : -ENOMEM);
	refcount_inc(&token->ref);
	return token;
}

/* Returns a reference, or an error. */
struct ncr_token *ncr_registry_enrol(kuid_t uid, const u8 *key)
{
	for (;;) {
		unsigned int seen = READ_ONCE(removals);
		struct ncr_token *token = try_to_enrol(uid, key);

		if (token != ERR_PTR(-EAGAIN))
			return token;
		if (wait_event_killable(ncr_token_changed, READ_ONCE(removals) != seen))
			return ERR_PTR(-EINTR);
	}
}

int ncr_registry_remove(struct ncr_token *token)
{
	scoped_guard(mutex, &tokens_lock) {
		if (token->leaving)
			return -ENXIO;
		token->leaving = true;
	}
	ncr_token_retire(token);
	scoped_guard(mutex, &tokens_lock) {
		list_del_rcu(&token->node);
		WRITE_ONCE(removals, removals + 1);
	}
	wake_up_all(&ncr_token_changed);
	ncr_token_put(token);
	return 0;
}

int ncr_token_init(void)
{
	int err = ncr_state_init();

	if (err)
		return err;
	err = ncr_power_init();
	if (err)
		ncr_state_exit();
	return err;
}

/* Each relay holds the module, so there is none. */
void ncr_token_exit(void)
{
	struct ncr_token *token = NULL;

	ncr_power_exit();
	while (ncr_registry_next(INVALID_UID, &token))
		ncr_registry_remove(token);
	ncr_state_exit();
}
