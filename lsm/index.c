// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the first rule that matches, in time logarithmic in their number.
 *
 * A rule's ports are cut into aligned blocks of 2^level, so a port lies in at
 * most 17 blocks. A hash table leads from a subject and a block to a bucket of
 * address prefixes, which is sorted. Each prefix knows, for each right, the first
 * rule among its own and those of the prefixes around it.
 */

#include <linux/hash.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "index.h"

#define PORT_BITS	16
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

static unsigned int shape_of(unsigned int match)
{
	return (match & NETAUTH_SUBJECT_MATCHES) / NETAUTH_MATCH_USER;
}

static u32 block_of(unsigned int shape, unsigned int port, unsigned int level)
{
	return shape << (PORT_BITS + 1) | (BIT(PORT_BITS) | port) >> level;
}

/* The level of the largest block that starts at @port and stays within the rule. */
static unsigned int level_at(const struct netauth_rule *rule, unsigned int port)
{
	return min_t(unsigned int, __ffs(BIT(PORT_BITS) | port), __fls(rule->last_port + 1 - port));
}

/* The key's bucket, or the empty one where it belongs. */
static struct netauth_bucket *bucket_for(const struct netauth_index *index,
					 const struct bucket_key *key)
{
	u64 mixed = (key->ids * GOLDEN_RATIO_64 + key->program) ^ ((u64)key->block << 20);
	u32 slot = hash_64(mixed, index->bucket_bits);

	for (;; slot = (slot + 1) & (BIT(index->bucket_bits) - 1)) {
		struct netauth_bucket *bucket = &index->buckets[slot];

		if (!bucket->key.block ||
		    (bucket->key.block == key->block && bucket->key.ids == key->ids &&
		     bucket->key.program == key->program))
			return bucket;
	}
}

/* The innermost prefix that has @address, given the last one that starts at or before it. */
static u32 enclosing(const struct netauth_index *index, u32 at, u128 address)
{
	while (at != NO_PREFIX && index->prefixes[at].range.last < address)
		at = index->prefixes[at].parent;
	return at;
}

static unsigned int search(const struct netauth_index *index, const struct netauth_bucket *bucket,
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
	at = enclosing(index, at, address);
	return at == NO_PREFIX ? NETAUTH_NO_MATCH : index->prefixes[at].rule[request->right];
}

static unsigned int find_for(const struct netauth_index *index,
			     const struct netauth_request *request, unsigned int shape, kgid_t gid)
{
	unsigned int match = shape * NETAUTH_MATCH_USER, best = NETAUTH_NO_MATCH;
	struct bucket_key key = {};

	if (match & NETAUTH_MATCH_USER)
		key.ids = __kuid_val(request->subject.uid);
	if (match & NETAUTH_MATCH_GROUP)
		key.ids |= (u64)__kgid_val(gid) << 32;
	if (match & NETAUTH_MATCH_PROGRAM)
		key.program = request->subject.program;
	for (u32 levels = index->levels[request->right][shape]; levels; levels &= levels - 1) {
		const struct netauth_bucket *bucket;

		key.block = block_of(shape, request->place.port, __ffs(levels));
		bucket = bucket_for(index, &key);
		if (bucket->count)
			best = min(best, search(index, bucket, request));
	}
	return best;
}

/* The rule's number, or NETAUTH_NO_MATCH. */
unsigned int netauth_index_find(const struct netauth_index *index,
				const struct netauth_request *request)
{
	const struct group_info *groups = request->subject.groups;
	unsigned int best = NETAUTH_NO_MATCH;

	for (unsigned int shapes = index->shapes[request->right]; shapes; shapes &= shapes - 1) {
		unsigned int shape = __ffs(shapes);

		best = min(best, find_for(index, request, shape, request->subject.gid));
		if (!(shape & shape_of(NETAUTH_MATCH_GROUP)))
			continue;
		for (int i = 0; i < groups->ngroups; i++)
			best = min(best, find_for(index, request, shape, groups->gid[i]));
	}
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

static void count_item(struct netauth_index *index, struct netauth_bucket *bucket,
		       const struct item *item, unsigned int level)
{
	unsigned long rights = item->rule->rights;
	unsigned int shape = shape_of(item->rule->match), right;

	bucket->count++;
	for_each_set_bit(right, &rights, NETAUTH_RIGHT_COUNT) {
		index->shapes[right] |= BIT(shape);
		index->levels[right][shape] |= BIT(level);
	}
}

static void place_item(struct netauth_index *index, struct netauth_bucket *bucket,
		       const struct item *item, unsigned int level)
{
	u32 last = bucket->count ? bucket->first + bucket->count - 1 : NO_PREFIX;
	u32 parent = enclosing(index, last, item->range.first);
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
static size_t walk(struct netauth_index *index, const struct item *items, size_t count,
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
			key.block = block_of(shape_of(rule->match), port, level);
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

	blocks = walk(index, items, item_count, NULL);
	index->bucket_bits = order_base_2(2 * blocks + 2);
	index->buckets = kvcalloc(BIT(index->bucket_bits), sizeof(*index->buckets), GFP_KERNEL);
	index->prefixes = kvmalloc_array(blocks, sizeof(*index->prefixes), GFP_KERNEL);
	if (!index->buckets || !index->prefixes)
		return -ENOMEM;

	walk(index, items, item_count, count_item);
	for (size_t i = 0; i < BIT(index->bucket_bits); i++) {
		index->buckets[i].first = first;
		first += index->buckets[i].count;
		index->buckets[i].count = 0;
	}
	walk(index, items, item_count, place_item);
	return 0;
}

void netauth_index_free(struct netauth_index *index)
{
	kvfree(index->buckets);
	kvfree(index->prefixes);
}
