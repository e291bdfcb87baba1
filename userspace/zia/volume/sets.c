// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/text.h"
#include "entries.h"
#include "sets.h"
#include "zia/shared/escrow.h"

#define MAX_DESCRIPTOR KEKSET_SIZE(KEKSET_MAX_KEKS)

static struct escrow *escrow;
static struct kek *local_keks;
static size_t local_count;

static struct pool pool;	/* sets outlast the directory in which they were met */
static struct set *sets;
static int unsearched_root = -1;

static void sets_wipe(void)
{
	pool_wipe(&pool);
}

void sets_use_keys(struct escrow *unlocked, struct kek *keks, size_t count)
{
	atexit(sets_wipe);
	escrow = unlocked;
	local_keks = keks;
	local_count = count;
}

bool sets_have_keys(void)
{
	return escrow || local_count;
}

static struct set *sets_known(const uint8_t *tag)
{
	struct set *set = sets;

	while (set && memcmp(set->id, tag, ZIA_TAG_SIZE) != 0)
		set = set->next;
	return set;
}

static bool is_good(struct bytes descriptor, const uint8_t *tag)
{
	struct kekset parsed;

	return !descriptor_parse(&parsed, descriptor) && parsed.descriptor.len == descriptor.len &&
	       !memcmp(descriptor_id(descriptor), tag, ZIA_TAG_SIZE);
}

static void sets_learn(struct bytes descriptor, const uint8_t *tag)
{
	struct kekset parsed;
	struct set *set;

	if (sets_known(tag) || !is_good(descriptor, tag))
		return;
	set = allocated(pool_alloc(&pool, sizeof(*set) + descriptor.len));
	memcpy(set + 1, descriptor.data, descriptor.len);
	set->descriptor = bytes_of(set + 1, descriptor.len);
	set->version = descriptor_version(descriptor);
	memcpy(set->id, descriptor_id(descriptor), sizeof(set->id));
	descriptor_parse(&parsed, descriptor);
	set->is_local = parsed.local;
	set->is_open = escrow && escrow_open_set(escrow, &parsed, set->key);
	for (size_t i = 0; i < local_count && !set->is_open; i++)
		set->is_open = kekset_open(&parsed, &local_keks[i], set->key);
	set->next = sets;
	sets = set;
}

bool descriptor_tag(const char *name, uint8_t tag[ZIA_TAG_SIZE])
{
	const char *hex = after_prefix(name, ZIA_SET_PREFIX);
	size_t len;

	return hex && text_from_hex(xformat("%.*s", 2 * ZIA_TAG_SIZE, hex), tag, &len) &&
	       len == ZIA_TAG_SIZE && (!strcmp(name, descriptor_name(tag, false)) ||
				   !strcmp(name, descriptor_name(tag, true)));
}

struct bytes descriptor_read(int store, const char *name)
{
	uint8_t *data = xalloc(MAX_DESCRIPTOR + 1), tag[ZIA_TAG_SIZE];
	int fd = descriptor_tag(name, tag) ? entry_open_file(store, name) : -1;
	ssize_t len = fd < 0 ? -1 : read(fd, data, MAX_DESCRIPTOR + 1);

	if (fd >= 0)
		close(fd);
	if (len <= 0 || !is_good(bytes_of(data, len), tag))
		return bytes_of(NULL, 0);
	return bytes_of(data, len);
}

void sets_load_store(int store)
{
	struct listing listing = entries_list(store);

	for_each_name(name, listing) {
		struct bytes descriptor = descriptor_read(store, *name);

		if (descriptor.data)
			sets_learn(descriptor, descriptor_id(descriptor));
	}
}

void sets_load(int root)
{
	int store = entry_open_directory(root, ZIA_STORE);

	unsearched_root = root;
	if (store < 0)
		return;
	sets_load_store(store);
	close(store);
}

void sets_learn_from(int fd)
{
	struct header header;
	size_t len;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header))
		return;
	len = header.descriptor_len[0] | header.descriptor_len[1] << 8;
	if (len <= MAX_DESCRIPTOR)
		sets_learn(bytes_of(header.descriptor, len), header.head.ref.tag);
}

static void search_headers(int dir, unsigned int depth)
{
	const void *mark = memory_mark();
	struct listing listing = entries_list(dir);

	for_each_name(name, listing) {
		int fd = entry_open_file(dir, *name);

		if (fd >= 0)
			sets_learn_from(fd);
		else if (depth < MAX_DEPTH && (fd = entry_open_directory(dir, *name)) >= 0)
			search_headers(fd, depth + 1);
		if (fd >= 0)
			close(fd);
	}
	memory_release(mark);
}

const struct set *set_find(const uint8_t tag[ZIA_TAG_SIZE])
{
	if (!sets_known(tag) && unsearched_root >= 0) {
		search_headers(unsearched_root, 0);
		unsearched_root = -1;
	}
	return sets_known(tag);
}
