// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <unistd.h>

#include "common/account.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyset.h"
#include "localkey.h"
#include "options.h"

#define MAX_KEKS 8

struct keks {
	struct ncr_kek_info *at;
	size_t count;
};

const char *kek_name(const struct ncr_kek_info *info)
{
	return xformat("%.*s", (int)sizeof(info->name), info->name);
}

static struct keyset keyset_split(uint8_t *made, size_t len, int key)
{
	struct bytes rest = adopt(made, len);
	struct keyset set = { .first.version = ZIA_FORMAT_NEWEST, .key = key };

	set.descriptor = descriptor_in_version(bytes_take(&rest, len - sizeof(set.first.wrapped)),
					       ZIA_FORMAT_NEWEST);
	memcpy(set.first.tag, descriptor_id(set.descriptor), ZIA_TAG_SIZE);
	memcpy(set.first.wrapped, rest.data, rest.len);
	return set;
}

struct keyset keyset_for_key(int key)
{
	uint8_t *made;
	size_t len = must(ncr_kek_set_create_local(kernel(), key, &made), "cannot make a KEK set");

	return keyset_split(made, len, key);
}

/* Those of all the caller's tokens that are present. */
static struct keks available_keks(void)
{
	struct ncr_token_status *tokens;
	size_t count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");
	struct keks keks = { xalloc(count * NCR_WIRE_MAX_KEKS * sizeof(*keks.at)), 0 };
	uint32_t state = 0;

	for (size_t i = 0; i < count; i++) {
		struct ncr_kek_info *list;
		size_t listed;

		if (tokens[i].now.uid != geteuid())
			continue;
		if (state != NCR_TOKEN_PRESENT)
			state = tokens[i].now.state;
		if (tokens[i].now.state != NCR_TOKEN_PRESENT)
			continue;
		listed = must(ncr_token_list_keks(kernel(), tokens[i].now.token, &list),
			      "cannot ask the token for its KEKs");
		for (size_t k = 0; k < listed && k < NCR_WIRE_MAX_KEKS; k++)
			if (!(list[k].flags & NCR_KEK_RETIRED))
				keks.at[keks.count++] = list[k];
		ncr_free(list);
	}
	ncr_free(tokens);
	if (!state)
		die(STATUS_NOT_READY, "%s has no token; pair one with 'zia pair', or give --key",
		    user_name(geteuid()));
	if (state != NCR_TOKEN_PRESENT)
		die(STATUS_NOT_READY, "your token is needed: %s", ncr_token_state_text(state));
	return keks;
}

/* "group:staff" also answers to "group" and to "staff". */
static bool answers_to(const struct ncr_kek_info *info, const char *wanted)
{
	const char *name = kek_name(info), *colon = strchr(name, ':');

	return !strcmp(name, wanted) || after_prefix(name, xformat("%s:", wanted)) ||
	       (colon && !strcmp(colon + 1, wanted));
}

static const char *all_names(struct keks keks)
{
	const char *names = "none";

	for (size_t i = 0; i < keks.count; i++)
		names = i ? xformat("%s, %s", names, kek_name(&keks.at[i])) : kek_name(keks.at);
	return names;
}

static const struct ncr_kek_info *find_kek(struct keks keks, const char *wanted)
{
	const struct ncr_kek_info *found = NULL;

	for (size_t i = 0; i < keks.count; i++) {
		const struct ncr_kek_ref *ref = &keks.at[i].kek;

		if (!answers_to(&keks.at[i], wanted))
			continue;
		if (found && memcmp(found->kek.id, ref->id, sizeof(ref->id)) != 0)
			die(STATUS_CONFLICT, "'%s' fits several KEKs; give --kek a whole name: %s",
			    wanted, all_names(keks));
		if (!found || le32toh(ref->epoch) > le32toh(found->kek.epoch))
			found = &keks.at[i];
	}
	if (!found)
		die(STATUS_NOT_FOUND, "your token has no KEK '%s'; it has %s", wanted,
		    all_names(keks));
	return found;
}

/* The token refuses this too, and cannot say why. */
static void check_same_trust(const struct ncr_kek_info *one, const struct ncr_kek_info *other)
{
	if ((one->flags ^ other->flags) & NCR_KEK_TRUSTED)
		die(STATUS_REFUSED, "only one of %s and %s is trusted, and the other would open "
		    "the volume without attestation; leave one out",
		    kek_name(one), kek_name(other));
}

static struct keyset keyset_for_names(const char *list)
{
	char *rest = xformat("%s", list), *name;
	struct keks keks = available_keks();
	const struct ncr_kek_info *first = NULL;
	struct ncr_kek_ref refs[MAX_KEKS];
	size_t count = 0, len;
	uint8_t *made;

	while ((name = strtok_r(rest, ", \t", &rest))) {
		const struct ncr_kek_info *info = find_kek(keks, name);
		const struct ncr_kek_ref *ref = &info->kek;
		size_t at = 0;

		first = first ?: info;
		check_same_trust(first, info);
		while (at < count && memcmp(&refs[at], ref, sizeof(*ref)) != 0)
			at++;
		if (at == MAX_KEKS)
			die(STATUS_USAGE, "a set has at most %d KEKs; use a group's", MAX_KEKS);
		refs[at] = *ref;
		count += at == count;
	}
	if (!count)
		die(STATUS_USAGE, "--kek is empty; your token has %s", all_names(keks));
	len = must(ncr_kek_set_create(kernel(), refs, count, &made), "cannot make a KEK set");
	return keyset_split(made, len, 0);
}

void keyset_check_options(void)
{
	if (option(OPT_KEY) && option(OPT_KEK))
		die(STATUS_USAGE,
		    "a set has KEKs of a token or one local key; give --kek or --key");
	if (option(OPT_STORE) && !option(OPT_KEY))
		die(STATUS_USAGE, "--store says where a local key is; give --key too");
}

struct keyset keyset_from_options(void)
{
	keyset_check_options();
	if (option(OPT_KEY))
		return keyset_for_key(localkey_load(option(OPT_KEY)));
	return keyset_for_names(option(OPT_KEK) ?: "user");
}
