// SPDX-License-Identifier: GPL-2.0-only
/* ML-DSA and ML-KEM keys. The secret is the seed alone, and the rest follows from it. */

#include <linux/random.h>
#include <linux/slab.h>

#include "backend/backend.h"
#include "key/key.h"

static int lattice_layout(struct ncr_request *req, struct ncr_key *key,
			  const struct ncr_attrs *attrs)
{
	return ncr_key_add_part(key, NCR_ATTR_SECRET, key->type->lattice->seed_size) ?:
	       ncr_key_add_part(key, NCR_ATTR_PUBLIC, key->type->lattice->public_size);
}

static int lattice_generate(struct ncr_key *key)
{
	get_random_bytes(ncr_key_part(key, NCR_ATTR_SECRET), key->type->lattice->seed_size);
	return 0;
}

static int lattice_complete(struct ncr_key *key)
{
	const struct ncr_lattice *set = key->type->lattice;

	if (key->class != NCR_CLASS_PUBLIC || !set->check_public)
		return 0;
	return set->check_public(set, ncr_key_part(key, NCR_ATTR_PUBLIC));
}

/* One computation gives the expanded key and the public one. */
static int lattice_prepare(struct ncr_key *key)
{
	const struct ncr_lattice *set = key->type->lattice;
	const u8 *seed = ncr_key_part(key, NCR_ATTR_SECRET);

	if (!seed)
		return 0;
	key->expanded = kmalloc(set->expanded_size, GFP_KERNEL_ACCOUNT);
	if (!key->expanded)
		return -ENOMEM;
	return set->expand(set, seed, ncr_key_part(key, NCR_ATTR_PUBLIC), key->expanded);
}

static void lattice_release(struct ncr_key *key)
{
	kfree_sensitive(key->expanded);
	key->expanded = NULL;
}

const struct ncr_key_family ncr_lattice_family = {
	.secret = ATTR(SECRET),
	.public = ATTR(PUBLIC),
	.layout = lattice_layout,
	.generate = lattice_generate,
	.complete = lattice_complete,
	.prepare = lattice_prepare,
	.release = lattice_release,
};
