// SPDX-License-Identifier: GPL-2.0-only
/* The master keys: one that seals, and older ones that still open what they sealed. */

#include <crypto/blake2s.h>
#include <linux/mutex.h>

#include "base/compat.h"
#include "base/request.h"
#include "base/wipe.h"
#include "key/access.h"
#include "master.h"

struct ring {
	unsigned int count;
	struct ncr_master masters[] __counted_by(count);
};

static DEFINE_MUTEX(ring_lock);
static struct ring *loaded;		/* under ring_lock; NULL or not empty */

static void derive_master(u8 *out, size_t len, const u8 *key, const char *label)
{
	blake2s(key, NCR_MASTER_KEY_SIZE, label, strlen(label), out, len);
}

static struct ring *ring_new(const u8 *keys, unsigned int count)
{
	struct ring *ring = kzalloc(struct_size(ring, masters, count), GFP_KERNEL);
	unsigned int i;

	if (!ring)
		return NULL;
	ring->count = count;
	for (i = 0; i < count; i++, keys += NCR_MASTER_KEY_SIZE) {
		struct ncr_master *master = &ring->masters[i];

		derive_master(master->id, sizeof(master->id), keys, "NCR master id 1");
		derive_master(master->seal_key, sizeof(master->seal_key), keys, "NCR seal key 1");
	}
	return ring;
}

static const struct ncr_master *ring_find(const struct ring *ring, const u8 *id)
{
	unsigned int i;

	for (i = 0; i < ring->count; i++) {
		if (!memcmp(ring->masters[i].id, id, NCR_MASTER_ID_SIZE))
			return &ring->masters[i];
	}
	return NULL;
}

long ncr_call_master_key_set(struct ncr_request *req)
{
	struct ncr_bytes keys = ncr_attr_bytes(&req->attrs, NCR_ATTR_MASTER_KEYS);
	struct ring *ring __free(wipe) = NULL;
	int err;

	req->wipe_stack = true;
	err = ncr_access_admin(req, "load a master key");
	if (err)
		return err;
	if (!keys.len || keys.len % NCR_MASTER_KEY_SIZE)
		return ncr_fail(req, -EINVAL, "a master key has %u bytes", NCR_MASTER_KEY_SIZE);
	ring = ring_new(keys.data, keys.len / NCR_MASTER_KEY_SIZE);
	if (!ring)
		return -ENOMEM;

	guard(mutex)(&ring_lock);
	/* Somebody may be about to store a key that it has just sealed. */
	if (loaded && !ring_find(ring, loaded->masters[0].id))
		return ncr_fail(req, -EEXIST, "a different master key is already loaded");
	swap(loaded, ring);
	return 0;
}

/* Copies out the master key with @id, or the one that seals if that is NULL. Wipe the copy. */
int ncr_master_get(struct ncr_request *req, const u8 *id, struct ncr_master *master)
{
	const struct ncr_master *found;

	guard(mutex)(&ring_lock);
	if (!loaded)
		return ncr_fail(req, -ENOKEY, "no master key is loaded");
	found = id ? ring_find(loaded, id) : &loaded->masters[0];
	if (!found)
		return ncr_fail(req, -EXDEV, "the key was sealed under another master key, %*phN",
				NCR_MASTER_ID_SIZE, id);
	*master = *found;
	req->wipe_stack = true;
	return 0;
}

void ncr_master_write_ids(struct ncr_stream *stream)
{
	u8 ids[NCR_MAX_MASTER_KEYS][NCR_MASTER_ID_SIZE];
	unsigned int i;

	guard(mutex)(&ring_lock);
	if (!loaded)
		return;
	for (i = 0; i < loaded->count; i++)
		memcpy(ids[i], loaded->masters[i].id, NCR_MASTER_ID_SIZE);
	ncr_stream_put(stream, NCR_ATTR_MASTER_IDS, ids, loaded->count * NCR_MASTER_ID_SIZE);
}

void ncr_master_exit(void)
{
	kfree_sensitive(loaded);
}
