// SPDX-License-Identifier: GPL-2.0-or-later
/* Issuing KEKs, their members, and their epochs. The escrow never forgets an epoch. */
#include <sodium.h>
#include <stdio.h>

#include "common/memory.h"
#include "common/report.h"
#include "domain.h"
#include "zia/tool/options.h"

static const struct kind {
	const char *prefix;
	enum ncr_kek_kind kind;
} kinds[] = {
	{ "user:", NCR_KEK_USER }, { "group:", NCR_KEK_GROUP }, { "world:", NCR_KEK_WORLD },
};

const char *checked_name(const char *name)
{
	if (!name_is_valid(name))
		die(STATUS_USAGE,
		    "'%s' cannot be a name; use up to %d ASCII letters, digits and '._-@'", name,
		    NAME_SIZE - 1);
	return name;
}

static const struct kind *kind_of(const char *name)
{
	for_each_row(row, kinds) {
		if (!strncmp(name, row->prefix, strlen(row->prefix))) {
			checked_name(name + strlen(row->prefix));
			return row;
		}
	}
	die(STATUS_USAGE, "'%s' is not a KEK's name; write user:NAME, group:NAME or world:NAME",
	    name);
}

static struct kek_entry *keks_find(struct escrow *escrow, const char *name)
{
	for_each_kek(kek, escrow)
		if (!strcmp(kek->name, name))
			return kek;
	return NULL;
}

static struct kek_entry *kek_by_name(struct escrow *escrow, const char *name)
{
	struct kek_entry *kek = keks_find(escrow, name);

	kind_of(name);
	if (!kek)
		die(STATUS_NOT_FOUND, "the domain has no KEK '%s'; see 'zia domain list'", name);
	return kek;
}

/* The number of members if @user is none. */
static size_t member_index(const struct roster *roster, const struct kek_entry *kek,
			   const char *user)
{
	size_t i = 0;

	while (i < roster->member_count && (&roster->keks[roster->members[i].kek] != kek ||
					    strcmp(roster->members[i].user, user) != 0))
		i++;
	return i;
}

bool kek_has_member(const struct escrow *escrow, const struct kek_entry *kek, const char *user)
{
	return member_index(&escrow->roster, kek, user) < escrow->roster.member_count;
}

static void add_member(struct escrow *escrow, const struct kek_entry *kek, const char *user)
{
	struct roster *roster = &escrow->roster;
	struct member *member = &roster->members[roster->member_count];

	if (kek_has_member(escrow, kek, checked_name(user)))
		return;
	if (roster->member_count == ROSTER_MAX_MEMBERS)
		die(STATUS_REFUSED, "the domain has %d memberships, and can have no more",
		    ROSTER_MAX_MEMBERS);
	member->kek = kek - roster->keks;
	snprintf(member->user, sizeof(member->user), "%s", user);
	roster->member_count++;
}

/* A name that is mistyped now would give the KEK to whoever gets that name later. */
static const char *known_user(struct escrow *escrow, const char *user)
{
	for_each_device(device, escrow)
		if (device_is_token(device) && !strcmp(device->user, user))
			return user;
	die(STATUS_NOT_FOUND, "the domain has no token of a user '%s'; certify one first", user);
}

static void add_epoch(struct escrow *escrow, struct kek_entry *entry)
{
	struct kek *kek = &escrow->keys[escrow->key_count];

	if (escrow->key_count == ESCROW_MAX_KEYS)
		die(STATUS_REFUSED, "the escrow has %d keys, and can have no more",
		    ESCROW_MAX_KEYS);
	memcpy(kek->ref.id, entry->id, KEK_ID_SIZE);
	kek->ref.epoch = ++entry->newest;
	randombytes_buf(kek->key, KEY_SIZE);
	escrow->key_count++;
}

static struct kek_entry *keks_issue(struct escrow *escrow, const char *name)
{
	struct kek_entry *kek = &escrow->roster.keks[escrow->roster.kek_count];

	if (keks_find(escrow, name))
		die(STATUS_CONFLICT, "the KEK %s exists; 'zia domain rotate' gives it a new epoch",
		    name);
	if (escrow->roster.kek_count == ROSTER_MAX_KEKS)
		die(STATUS_REFUSED, "the domain has %d KEKs, and can have no more",
		    ROSTER_MAX_KEKS);
	kek->kind = kind_of(name)->kind;
	snprintf(kek->name, sizeof(kek->name), "%s", name);
	randombytes_buf(kek->id, KEK_ID_SIZE);
	kek->oldest = 1;
	add_epoch(escrow, kek);
	escrow->roster.kek_count++;
	return kek;
}

void keks_welcome(struct escrow *escrow, const char *user)
{
	const char *name = xformat("user:%s", user);
	const struct kek_entry *kek = keks_find(escrow, name);

	if (!kek)
		add_member(escrow, keks_issue(escrow, name), user);
	else if (!kek_has_member(escrow, kek, user))
		die(STATUS_CONFLICT, "the KEK %s is another user's; choose another name", name);
}

static void keks_rotate(struct escrow *escrow, struct kek_entry *kek)
{
	add_epoch(escrow, kek);
	printf("%s gets epoch %u. Run 'zia rekey' on its volumes, then 'zia domain retire %s'.\n",
	       kek->name, kek->newest, kek->name);
}

void keks_rotate_all(struct escrow *escrow, const char *user)
{
	for_each_kek(kek, escrow)
		if (kek_has_member(escrow, kek, user))
			keks_rotate(escrow, kek);
}

void cmd_domain_issue(void)
{
	enum ncr_kek_kind kind = kind_of(operand(0))->kind;
	char *list = xformat("%s", option(OPT_MEMBERS) ?: ""), *user;
	bool everyone = !option(OPT_MEMBERS) && kind == NCR_KEK_WORLD;
	size_t before;
	struct kek_entry *kek;
	struct escrow *escrow;

	if (!everyone && !list[strspn(list, ", \t")])
		die(STATUS_USAGE, "say who gets it, with --members USER,...");
	escrow = domain_open();
	kek = keks_issue(escrow, operand(0));
	kek->trusted = option(OPT_TRUSTED);
	before = escrow->roster.member_count;
	while ((user = strtok_r(list, ", \t", &list)))
		add_member(escrow, kek, known_user(escrow, user));
	for_each_device(device, escrow)
		if (everyone && device_is_token(device) && !device->revoked)
			add_member(escrow, kek, device->user);
	if (kind == NCR_KEK_USER && escrow->roster.member_count > before + 1)
		die(STATUS_USAGE, "a user's KEK has one member; for several, issue group:NAME");
	domain_publish(escrow);
}

static struct kek_entry *shared_kek(struct escrow *escrow, const char *name)
{
	struct kek_entry *kek = kek_by_name(escrow, name);

	if (kek->kind == NCR_KEK_USER)
		die(STATUS_REFUSED, "%s is one user's for good; to share, issue group:NAME", name);
	return kek;
}

void cmd_domain_add_member(void)
{
	struct escrow *escrow = domain_open();
	const struct kek_entry *kek = shared_kek(escrow, operand(0));

	add_member(escrow, kek, known_user(escrow, operand(1)));
	domain_publish(escrow);
}

void cmd_domain_remove_member(void)
{
	struct escrow *escrow = domain_open();
	struct roster *roster = &escrow->roster;
	struct kek_entry *kek = shared_kek(escrow, operand(0));
	size_t index = member_index(roster, kek, operand(1));

	if (index == roster->member_count)
		die(STATUS_NOT_FOUND, "'%s' is no member of %s", operand(1), kek->name);
	roster->members[index] = roster->members[--roster->member_count];
	keks_rotate(escrow, kek);
	domain_publish(escrow);
}

void cmd_domain_rotate(void)
{
	struct escrow *escrow = domain_open();

	keks_rotate(escrow, kek_by_name(escrow, operand(0)));
	domain_publish(escrow);
}

void cmd_domain_retire(void)
{
	struct escrow *escrow = domain_open();
	struct kek_entry *kek = kek_by_name(escrow, operand(0));
	uint32_t oldest = kek->newest;

	if (operand(1) && (!parse_number(operand(1), &oldest) || !oldest || oldest > kek->newest))
		die(STATUS_USAGE, "%s has the epochs 1 to %u, not '%s'", kek->name, kek->newest,
		    operand(1));
	kek->oldest = oldest;
	domain_publish(escrow);
}

void cmd_domain_mark(void)
{
	bool trusted = !strcmp(operand(1), "trusted");
	struct escrow *escrow;

	if (!trusted && strcmp(operand(1), "untrusted") != 0)
		die(STATUS_USAGE, "a KEK is 'trusted' or 'untrusted', not '%s'", operand(1));
	escrow = domain_open();
	kek_by_name(escrow, operand(0))->trusted = trusted;
	domain_publish(escrow);
	printf("A volume with a trusted KEK and an untrusted one opens without attestation. "
	       "Run 'zia rekey' on any that has %s and a KEK of the other kind.\n", operand(0));
}
