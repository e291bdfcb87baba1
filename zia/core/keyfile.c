// SPDX-License-Identifier: GPL-2.0-only
/* The hidden symlink that holds a directory's wrapped key. */

#include <crypto/utils.h>

#include "base/log.h"
#include "keyfile.h"
#include "lower/hidden.h"
#include "sets.h"

static int resolve_keyref(struct super_block *sb, const struct zia_keyref *ref,
			  struct zia_set *likely, struct zia_key *key)
{
	key->dirkey = ref->key;
	key->set = zia_keyref_is_of(ref, likely) ? likely : zia_set_find(sb, ref->tag);
	return PTR_ERR_OR_ZERO(key->set);
}

/* Both references have the version of the newer set. */
static bool versions_agree(const struct zia_keyfile *file, const struct zia_inode_keys *keys)
{
	const struct zia_set *next = keys->next.set;

	if (!next)
		return file->key.version == keys->key.set->version;
	return keys->key.set->version <= next->version && file->key.version == next->version &&
	       file->next.version == next->version;
}

/*
 * Needs no token, and so authenticates nothing. @likely may be NULL.
 * -ENOENT: missing. -EIO: damaged. -EPROTONOSUPPORT: too new. -ENOKEY: see zia_set_find().
 */
int zia_keyfile_read(struct super_block *sb, struct dentry *lower, struct zia_set *likely,
		     struct zia_inode_keys *keys)
{
	union {
		struct zia_keyfile file;
		u8 room[ZIA_HIDDEN_MAX_DATA];
	} data;
	ssize_t len = zia_hidden_read(sb, lower, ZIA_KEYFILE, &data, sizeof(data));
	int err;

	if (len < 0)
		return len;
	if (len && data.file.key.version > ZIA_FORMAT_NEWEST)
		return -EPROTONOSUPPORT;
	if (len != sizeof(data.file.key) && len != sizeof(data.file))
		return zia_eio(d_inode(lower), "its keyfile is malformed");
	*keys = (struct zia_inode_keys){};
	err = resolve_keyref(sb, &data.file.key, likely, &keys->key);
	if (!err && len == sizeof(data.file))
		err = resolve_keyref(sb, &data.file.next, likely, &keys->next);
	if (err)
		return err;
	if (keys->next.set == keys->key.set)
		return zia_eio(d_inode(lower), "its keyfile names one set twice");
	return versions_agree(&data.file, keys) ? 0 :
	       zia_eio(d_inode(lower), "its keyfile is malformed");
}

static int compose_keyfile(struct zia_keyfile *file, const struct zia_key *key,
			   const struct zia_key *next)
{
	const struct ncr_siv_context context = {
		ZIA_LABEL_REKEY, file, offsetof(struct zia_keyfile, mac)
	};

	zia_keyref_init(&file->key, key);
	if (!next)
		return 0;
	zia_keyref_init(&file->next, next);
	/* So that what knows only the older format refuses an upgrade that is under way. */
	file->key.version = file->next.version;
	return ncr_dirkey_encrypt(key->set->ncr, &key->dirkey, &context, "", 0, file->mac) ?:
	       ncr_dirkey_encrypt(next->set->ncr, &next->dirkey, &context, "", 0, file->next_mac);
}

/* @next may be NULL. */
int zia_keyfile_write(struct super_block *sb, struct dentry *lower, const struct zia_key *key,
		      const struct zia_key *next)
{
	struct zia_keyfile file;

	return compose_keyfile(&file, key, next) ?:
	       zia_hidden_write(sb, lower, ZIA_KEYFILE, &file,
				next ? sizeof(file) : sizeof(file.key));
}

static noinline int verify_keyfile(struct inode *dir)
{
	struct zia_inode *zi = zia_inode(dir);
	struct zia_keyfile found, expected;
	ssize_t len;
	int err;

	err = compose_keyfile(&expected, &zi->key, &zi->next);
	if (err)
		return zia_explain(err, d_inode(zi->lower), ZIA_BAD_DIRKEY);
	len = zia_hidden_read(dir->i_sb, zi->lower, ZIA_KEYFILE, &found, sizeof(found));
	if (len == -ENOMEM)
		return len;
	if (len != sizeof(found) || crypto_memneq(&found, &expected, sizeof(found)))
		return zia_eio(d_inode(zi->lower), "the next key in its keyfile is not authentic");
	clear_bit(ZIA_UNVERIFIED, &zi->flags);
	return 0;
}

/* Comes before any use of a directory's keys, under its i_rwsem. It does not check who calls. */
int zia_dir_ready(struct inode *dir)
{
	const unsigned long *flags = &zia_inode(dir)->flags;

	if (test_bit(ZIA_DAMAGED, flags))
		return zia_eio(zia_lower_inode(dir), ZIA_DAMAGED_DIR);
	return test_bit(ZIA_UNVERIFIED, flags) ? verify_keyfile(dir) : 0;
}
