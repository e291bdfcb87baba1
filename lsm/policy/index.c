// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the first rule that matches, in time logarithmic in their number.
 *
 * A rule's ports are cut into aligned blocks of 2^level, so a port lies in at
 * most 17 blocks. A hash table leads from a subject and a block to a bucket of
 * address prefixes, which is sorted. Each prefix knows, for each right, the first
 * rule among its own and those of the prefixes around it.
 *
 * Each kind of bucket is probed in the order of its first rule, until no earlier
 * rule than the one in hand can come.
 */

#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/math.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "filter.h"
#include "index.h"

#define PORT_BITS	NETAUTH_PORT_BITS
#define NO_PREFIX	U32_MAX
#define IPV4_FIRST	((u128)0xffff << 32)
#define IPV4_LAST	(IPV4_FIRST | U32_MAX)

static_assert(NETAUTH_MAX_RULES < NETAUTH_NO_MATCH);

struct bucket_key {
	u64 ids;
	u64 program;
	u32 block;			/* never zero */
};

struct netauth_bucket {
	struct bucket_key key;
	u32 first, count;
};

struct netauth_prefix {
	struct netauth_range range;
	u32 parent;
	u16 rule[NETAUTH_RIGHT_COUNT];
};

/* A rule under one of its ranges, while building. */
struct item {
	struct netauth_range range;
	struct bucket_key key;
	const struct netauth_rule *rule;
	u16 number;
};

static u32 block_of(unsigned int match, unsigned int port, unsigned int level)
{
	return match << (PORT_BITS + 1) | (BIT(PORT_BITS) | port) >> level;
}

/* The level of the largest block that starts at @port and stays within the rule. */
static unsigned int level_at(const struct netauth_rule *rule, unsigned int port)
{
	return min_t(unsigned int, __ffs(BIT(PORT_BITS) | port), __fls(rule->last_port + 1 - port));
}

/* The key's bucket, or the empty one where it belongs. */
static __always_inline struct netauth_bucket *bucket_for(const struct netauth_index *index,
							 const struct bucket_key *key)
{
	u64 mixed = (key->ids * GOLDEN_RATIO_64 + key->program) ^ ((u64)key->block << 20);
	u32 slot = reciprocal_scale(hash_64(mixed, 32), index->bucket_count);

	for (;; slot = (slot ?: index->bucket_count) - 1) {
		struct netauth_bucket *bucket = &index->buckets[slot];

		if (!bucket->key.block ||
		    (bucket->key.block == key->block && bucket->key.ids == key->ids &&
		     bucket->key.program == key->program))
			return bucket;
	}
}

/* The innermost prefix that has @address, given the last one that starts at or before it. */
static u32 enclosing_node(const struct netauth_index *index, u32 at, u128 address)
{
	while (at != NO_PREFIX && index->prefixes[at].range.last < address)
		at = index->prefixes[at].parent;
	return at;
}

static __always_inline unsigned int search_index(const struct netauth_index *index,
						 const struct netauth_bucket *bucket,
						 const struct netauth_request *request)
{
	u128 address = netauth_address_number(request->place.address.s6_addr);
	u32 low = bucket->first, high = low + bucket->count, at = NO_PREFIX;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (index->prefixes[middle].range.first <= address) {
			at = middle;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	at = enclosing_node(index, at, address);
	return at == NO_PREFIX ? NETAUTH_NO_MATCH : index->prefixes[at].rule[request->right];
}

static __always_inline unsigned int find_for(const struct netauth_index *index,
					     const struct netauth_request *request,
					     const struct netauth_probe *probe, u32 gid)
{
	struct bucket_key key = {
		.ids = (u64)gid << 32,
		.block = block_of(probe->match, request->place.port, probe->level),
	};
	const struct netauth_bucket *bucket;

	if (probe->match & NETAUTH_MATCH_USER)
		key.ids |= __kuid_val(request->subject.uid);
	if (probe->match & NETAUTH_MATCH_PROGRAM)
		key.program = request->subject.program;
	bucket = bucket_for(index, &key);
	return bucket->count ? search_index(index, bucket, request) : NETAUTH_NO_MATCH;
}

static noinline unsigned int find_for_groups(const struct netauth_index *index,
					     const struct netauth_request *request,
					     const struct netauth_probe *probe)
{
	const struct group_info *groups = request->subject.groups;
	unsigned int best = find_for(index, request, probe, __kgid_val(request->subject.gid));

	for (int i = 0; i < groups->ngroups; i++)
		best = min(best, find_for(index, request, probe, __kgid_val(groups->gid[i])));
	return best;
}

/* The rule's number, or NETAUTH_NO_MATCH. */
unsigned int netauth_index_find(const struct netauth_index *index,
				const struct netauth_request *request)
{
	const struct netauth_probe *probe = index->probes[request->right];
	unsigned int best = NETAUTH_NO_MATCH;

	for (; probe->first < best; probe++)
		best = min(best, probe->match & NETAUTH_MATCH_GROUP ?
				 find_for_groups(index, request, probe) :
				 find_for(index, request, probe, 0));
	return best;
}

/* A denial also claims each unspecified address that stands for one of its own. */
static size_t list_items(struct item *items, const struct netauth_rule *rules, unsigned int count,
			 const u64 *programs)
{
	struct item *next = items;

	for (unsigned int i = 0; i < count; i++) {
		const struct netauth_rule *rule = &rules[i];
		struct item item = { .rule = rule, .number = i };

		item.key.ids = (u64)rule->gid << 32 | rule->uid;
		if (rule->match & NETAUTH_MATCH_PROGRAM)
			item.key.program = programs[rule->program];
		netauth_range_init(&item.range, rule->address, rule->prefix_len);
		*next++ = item;
		if (rule->verdict != NETAUTH_DENY)
			continue;
		if (item.range.first) {
			*next = item;
			next++->range = (struct netauth_range){};
		}
		if (item.range.first > IPV4_FIRST && item.range.first <= IPV4_LAST) {
			*next = item;
			next++->range = (struct netauth_range){ IPV4_FIRST, IPV4_FIRST };
		}
	}
	return next - items;
}

/* A prefix comes after all that contain it. */
static int compare_items(const void *left, const void *right)
{
	const struct netauth_range *a = &((const struct item *)left)->range;
	const struct netauth_range *b = &((const struct item *)right)->range;

	if (a->first != b->first)
		return a->first < b->first ? -1 : 1;
	return (a->last < b->last) - (a->last > b->last);
}

/* A right's probes have a fixed place each, until they are sorted. */
static void count_item(struct netauth_index *index, struct netauth_bucket *bucket,
		       const struct item *item, unsigned int level)
{
	unsigned int match = item->rule->match & NETAUTH_SUBJECT_MATCHES, right;
	unsigned int place = level * NETAUTH_SHAPES + match / NETAUTH_MATCH_USER;
	unsigned long rights = item->rule->rights;

	bucket->count++;
	for_each_set_bit(right, &rights, NETAUTH_RIGHT_COUNT) {
		struct netauth_probe *probe = &index->probes[right][place];

		*probe = (struct netauth_probe){ min(probe->first, item->number), match, level };
	}
}

static int compare_probes(const void *left, const void *right)
{
	const struct netauth_probe *a = left, *b = right;

	return a->first - b->first;
}

static void place_item(struct netauth_index *index, struct netauth_bucket *bucket,
		       const struct item *item, unsigned int level)
{
	u32 last = bucket->count ? bucket->first + bucket->count - 1 : NO_PREFIX;
	u32 parent = enclosing_node(index, last, item->range.first);
	unsigned long rights = item->rule->rights;
	struct netauth_prefix *prefix;
	unsigned int right;

	if (parent != NO_PREFIX &&
	    !memcmp(&index->prefixes[parent].range, &item->range, sizeof(item->range))) {
		prefix = &index->prefixes[parent];
	} else {
		prefix = &index->prefixes[bucket->first + bucket->count++];
		if (parent == NO_PREFIX)
			memset16(prefix->rule, NETAUTH_NO_MATCH, NETAUTH_RIGHT_COUNT);
		else
			*prefix = index->prefixes[parent];
		prefix->range = item->range;
		prefix->parent = parent;
	}
	for_each_set_bit(right, &rights, NETAUTH_RIGHT_COUNT)
		prefix->rule[right] = min(prefix->rule[right], item->number);
}

/* Shows each block of each item to @visit, unless that is NULL, and returns their number. */
static size_t walk_index(struct netauth_index *index, const struct item *items, size_t count,
			 void (*visit)(struct netauth_index *index, struct netauth_bucket *bucket,
				       const struct item *item, unsigned int level))
{
	size_t blocks = 0;

	for (const struct item *item = items; item < items + count; item++) {
		const struct netauth_rule *rule = item->rule;
		struct bucket_key key = item->key;
		unsigned int level;

		for (u32 port = rule->first_port; port <= rule->last_port; port += BIT(level)) {
			struct netauth_bucket *bucket;

			level = level_at(rule, port);
			blocks++;
			if (!visit)
				continue;
			key.block = block_of(rule->match & NETAUTH_SUBJECT_MATCHES, port, level);
			bucket = bucket_for(index, &key);
			bucket->key = key;
			visit(index, bucket, item, level);
		}
		cond_resched();
	}
	return blocks;
}

/* The rules are valid. After a failure the index still needs freeing. */
int netauth_index_build(struct netauth_index *index, const struct netauth_rule *rules,
			unsigned int count, const u64 *programs)
{
	struct item *items __free(kvfree) = kvmalloc_array(3 * count, sizeof(*items), GFP_KERNEL);
	size_t item_count, blocks, first = 0;

	if (!items)
		return -ENOMEM;
	item_count = list_items(items, rules, count, programs);
	sort(items, item_count, sizeof(*items), compare_items, NULL);

	blocks = walk_index(index, items, item_count, NULL);
	index->bucket_count = 2 * blocks + 1;
	index->buckets = kvcalloc(index->bucket_count, sizeof(*index->buckets), GFP_KERNEL);
	index->prefixes = kvmalloc_array(blocks, sizeof(*index->prefixes), GFP_KERNEL);
	if (!index->buckets || !index->prefixes)
		return -ENOMEM;

	memset16((u16 *)index->probes, NETAUTH_NO_MATCH, sizeof(index->probes) / sizeof(u16));
	walk_index(index, items, item_count, count_item);
	for (int right = 0; right < NETAUTH_RIGHT_COUNT; right++)
		sort(index->probes[right], NETAUTH_PROBES, sizeof(struct netauth_probe),
		     compare_probes, NULL);
	for (size_t i = 0; i < index->bucket_count; i++) {
		index->buckets[i].first = first;
		first += index->buckets[i].count;
		index->buckets[i].count = 0;
	}
	walk_index(index, items, item_count, place_item);
	return 0;
}

void netauth_index_free(struct netauth_index *index)
{
	kvfree(index->buckets);
	kvfree(index->prefixes);
}

void netauth_filter_add_rule(struct netauth_filter *filters, const struct netauth_rule *rule)
{
	unsigned int ports = rule->last_port - rule->first_port + 1, right;
	unsigned long rights = rule->rights;

	for_each_set_bit(right, &rights, NETAUTH_FILTERED_RIGHTS) {
		if (ports > 1 && rule->match & NETAUTH_MATCH_USER)
			__set_bit(rule->uid % NETAUTH_FILTER_UIDS, filters[right].uids);
		else
			bitmap_set(filters[right].ports, rule->first_port, ports);
	}
}

void netauth_filter_add_service(struct netauth_filter *filters, u16 port)
{
	__set_bit(port, filters[NETAUTH_RIGHT_BIND_TCP].ports);
	__set_bit(port, filters[NETAUTH_RIGHT_ACCEPT].ports);
}
