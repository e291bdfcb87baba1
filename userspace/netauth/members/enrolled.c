// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <sodium.h>
#include <strings.h>
#include <time.h>

#include "common/escape.h"
#include "common/options.h"
#include "common/text.h"
#include "enrolled.h"
#include "netauth/name.h"

/* An entry of a tree. Each tree goes by one of the first three fields. */
struct place {
	struct key key;
	const char *name;
	struct prefix prefix;
	size_t index;
};

typedef int order_fn(const void *a, const void *b);

bool key_parse(const char *text, struct key *key)
{
	uint8_t *data = xalloc(strlen(text));
	size_t len;

	if (!text_from_base64(text, data, &len) || len != sizeof(*key))
		return false;
	memcpy(key, data, len);
	return !sodium_is_zero(data, len);
}

const char *key_text(const struct key *key)
{
	return as_base64(bytes_of(key, sizeof(*key)));
}

static int by_key(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct key));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct place *)a)->name, ((const struct place *)b)->name);
}

static int by_name_in_any_case(const void *a, const void *b)
{
	return strcasecmp(((const struct place *)a)->name, ((const struct place *)b)->name);
}

static int by_address(const void *a, const void *b)
{
	return prefix_order(((const struct place *)a)->prefix, ((const struct place *)b)->prefix);
}

static const struct place *find_place(void *const *tree, order_fn *order, struct place wanted)
{
	const struct place **found = tfind(&wanted, tree, order);

	return found ? *found : NULL;
}

static void add_place(void **tree, order_fn *order, struct place place)
{
	allocated(tsearch(memcpy(xalloc(sizeof(place)), &place, sizeof(place)), tree, order));
}

struct user *enrolled_user(const struct enrolled *enrolled, const struct key *key)
{
	const struct place *place = find_place(&enrolled->users_by_key, by_key,
					       (struct place){ .key = *key });

	return place ? &enrolled->users.at[place->index] : NULL;
}

static struct host *host_in(const struct enrolled *enrolled, const struct place *place)
{
	return place ? &enrolled->hosts.at[place->index] : NULL;
}

struct host *enrolled_host(const struct enrolled *enrolled, const struct key *key)
{
	return host_in(enrolled, find_place(&enrolled->hosts_by_key, by_key,
					    (struct place){ .key = *key }));
}

struct host *enrolled_host_named(const struct enrolled *enrolled, const char *name)
{
	return host_in(enrolled, find_place(&enrolled->hosts_by_name, by_name_in_any_case,
					    (struct place){ .name = name }));
}

struct host *enrolled_host_at(const struct enrolled *enrolled, struct prefix prefix)
{
	return host_in(enrolled, find_place(&enrolled->hosts_by_address, by_address,
					    (struct place){ .prefix = prefix }));
}

bool enrolled_revokes_host(const struct enrolled *enrolled, const struct key *key)
{
	return find_place(&enrolled->revoked_by_key, by_key, (struct place){ .key = *key });
}

bool enrolled_bars(const struct enrolled *enrolled, const char *name)
{
	return find_place(&enrolled->barred_by_name, by_name, (struct place){ .name = name });
}

const char *enrolled_add_user(struct enrolled *enrolled, struct user user)
{
	const struct user *other = enrolled_user(enrolled, &user.key);

	if (other)
		return xformat("the key is %s's already", other->name);
	if (!name_can_be_quoted(user.name))
		return "the name is empty, or has a quotation mark, a line break or a BOM";
	if (enrolled->users.count == ENROLLED_MAX_USERS)
		return xformat("at most %d users' keys may be enrolled, revoked ones included",
			       ENROLLED_MAX_USERS);
	add_place(&enrolled->users_by_key, by_key,
		  (struct place){ .key = user.key, .index = enrolled->users.count });
	list_add(enrolled->users, user);
	return NULL;
}

bool endpoint_is_valid(const char *endpoint)
{
	const char *colon = strrchr(endpoint, ':');
	uint32_t port;

	for (const char *at = endpoint; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(".-_:[]%", *at))
			return false;
	return colon && colon > endpoint && parse_number(colon + 1, &port) && port &&
	       port <= UINT16_MAX;
}

bool has_expired(uint64_t expires)
{
	return expires && expires <= (uint64_t)time(NULL);
}

static const char *check_addresses(const struct enrolled *enrolled, struct prefixes addresses)
{
	void *seen = NULL;

	for_each(prefix, addresses) {
		struct place place = { .prefix = prefix_network(*prefix) };
		const struct host *other = enrolled_host_at(enrolled, place.prefix);

		if (!prefix->len || memcmp(&place.prefix, prefix, sizeof(*prefix)) != 0)
			return xformat("%s is neither one address nor a network; leave out the "
				       "length", prefix_text(*prefix));
		if (find_place(&seen, by_address, place))
			return xformat("%s is given twice", prefix_text(*prefix));
		if (other)
			return xformat("%s is %s's already", prefix_text(*prefix), other->name);
		add_place(&seen, by_address, place);
	}
	return NULL;
}

static void index_host(struct enrolled *enrolled, const struct host *host)
{
	struct place place = { host->key, host->name, .index = host - enrolled->hosts.at };

	add_place(&enrolled->hosts_by_key, by_key, place);
	add_place(&enrolled->hosts_by_name, by_name_in_any_case, place);
	for_each(prefix, host->addresses) {
		place.prefix = *prefix;
		add_place(&enrolled->hosts_by_address, by_address, place);
	}
}

const char *enrolled_add_host(struct enrolled *enrolled, struct host host)
{
	const struct host *other = enrolled_host(enrolled, &host.key);
	const char *refusal;

	if (!name_is_valid(host.name, MAX_NAME))
		return "a host's name has " NAME_RULE;
	if (host.endpoint && !endpoint_is_valid(host.endpoint))
		return "an endpoint is HOST:PORT, such as mail.example.org:51820";
	if (enrolled_host_named(enrolled, host.name))
		return "a host has that name; revoke it first";
	if (other)
		return xformat("the key is %s's already", other->name);
	refusal = check_addresses(enrolled, host.addresses);
	if (refusal)
		return refusal;
	list_add(enrolled->hosts, host);
	index_host(enrolled, &enrolled->hosts.at[enrolled->hosts.count - 1]);
	return NULL;
}

void enrolled_add_revoked_host(struct enrolled *enrolled, struct host host)
{
	if (enrolled_revokes_host(enrolled, &host.key))
		return;
	add_place(&enrolled->revoked_by_key, by_key, (struct place){ .key = host.key });
	list_add(enrolled->revoked_hosts, (struct host){ .key = host.key, .name = host.name });
}

void enrolled_bar(struct enrolled *enrolled, const char *name)
{
	if (enrolled_bars(enrolled, name))
		return;
	add_place(&enrolled->barred_by_name, by_name, (struct place){ .name = name });
	list_add(enrolled->barred, name);
}

/* So that mending a bad line cannot bring back what was revoked. */
static bool disarm_bad_lines(struct enrolled *enrolled, bool of_host, const char *name,
			     const struct key *key)
{
	bool found = false;

	for_each(bad, enrolled->bad_lines) {
		const char *owner = of_host ? bad->host : bad->user.name;

		if (!bad->text || bad->user.revoked)
			continue;
		if (key ? !strstr(bad->text, key_text(key)) :
			  !owner || (of_host ? strcasecmp : strcmp)(owner, name) != 0)
			continue;
		bad->user.revoked = !of_host && owner;
		bad->text = !bad->user.revoked ? NULL :
			    xformat("revoked%s", strcasestr(bad->text, "user") + strlen("user"));
		found = true;
	}
	return found;
}

bool enrolled_revoke_user(struct enrolled *enrolled, const char *name, const struct key *key)
{
	bool found = disarm_bad_lines(enrolled, false, name, key);

	for_each(user, enrolled->users) {
		if (!strcmp(user->name, name) && (!key || key_equal(&user->key, key))) {
			user->revoked = true;
			found = true;
		}
	}
	return found;
}

bool enrolled_take_host(struct enrolled *enrolled, const char *name, const struct key *key,
			struct host *taken)
{
	bool found = disarm_bad_lines(enrolled, true, name, key);
	struct host *host = enrolled_host_named(enrolled, name);

	if (!host || (key && !key_equal(&host->key, key)))
		return found;
	*taken = *host;
	*host = enrolled->hosts.at[--enrolled->hosts.count];
	disarm_bad_lines(enrolled, true, taken->name, &taken->key);
	enrolled->hosts_by_key = NULL;
	enrolled->hosts_by_name = NULL;
	enrolled->hosts_by_address = NULL;
	for_each(other, enrolled->hosts)
		index_host(enrolled, other);
	return true;
}
