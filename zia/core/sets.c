// SPDX-License-Identifier: GPL-2.0-only
/* The sets that a mount has met, and their descriptors in the volume's store. */

#include <crypto/sha2.h>
#include <linux/file.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "base/log.h"
#include "base/mount.h"
#include "base/trace.h"
#include "cache/cache.h"
#include "cache/user.h"
#include "dentry.h"
#include "lower/hidden.h"
#include "sets.h"

#define MAX_SETS	1024

static const char *const copies[] = { "", ZIA_COPY_SUFFIX };

struct file_name {
	char text[sizeof(ZIA_SET_PREFIX ZIA_COPY_SUFFIX) + 2 * ZIA_TAG_SIZE];
};

static struct file_name name_of(const u8 *tag, const char *copy)
{
	struct file_name name;

	snprintf(name.text, sizeof(name.text), ZIA_SET_PREFIX "%3phN%s", tag, copy);
	return name;
}

static void secure_set(void *holder, bool closed)
{
	struct zia_set *set = holder;
	ktime_t start = ktime_get();

	zia_cache_secure(set, closed);
	/* The keys go first: dropping a name may evict a lower inode, and so wait for the disk. */
	if (closed)
		ncr_set_age(set->ncr, true);
	zia_dentries_forget(set->sb);
	trace_zia_secure(zia_set_number(set), closed, ktime_us_delta(ktime_get(), start));
}

void zia_sets_secure_local(struct super_block *sb, void *unused)
{
	struct zia_set *set;

	zia_for_each_set(set, sb) {
		if (ncr_set_is_local(set->ncr))
			secure_set(set, true);
	}
}

static const struct ncr_set_ops set_ops = { .secure = secure_set };

static void set_free(struct zia_set *set)
{
	ncr_set_close(set->ncr);
	kfree(set);
}

/* ncr.ko, like a token, knows nothing of the format's version. */
static struct ncr_set *open_with(const struct zia_set *set, struct ncr_key *kek,
				 const struct ncr_set_ops *ops, void *holder)
{
	u8 *plain __free(kfree) = kmemdup(set->descriptor, set->size, GFP_KERNEL);

	if (!plain)
		return ERR_PTR(-ENOMEM);
	if (set->version == ZIA_TAGGED_VERSION)
		plain[ZIA_SET_VERSION_OFFSET] = ZIA_FORMAT_VERSION;
	return ncr_set_open(plain, set->size, kek, ops, holder);
}

/* -ENOKEY: @kek, which may be NULL, does not open the set. */
int zia_set_try_kek(const struct zia_set *set, struct ncr_key *kek)
{
	struct ncr_set *opened = open_with(set, kek, NULL, NULL);

	if (!IS_ERR(opened))
		ncr_set_close(opened);
	return PTR_ERR_OR_ZERO(opened);
}

/* Tries @kek, which may be NULL, and then each of the mount's. */
static struct zia_set *set_new(struct super_block *sb, const void *descriptor, size_t size,
			       struct ncr_key *kek)
{
	struct zia_mount *mount = zia_mount(sb);
	u8 digest[SHA256_DIGEST_SIZE];
	struct zia_set *set;
	struct ncr_set *ncr;

	if (size <= ZIA_SET_VERSION_OFFSET)
		return ERR_PTR(-EBADMSG);
	if (mount->set_count >= MAX_SETS)
		return ERR_PTR(-ENOSPC);
	set = kzalloc(struct_size(set, descriptor, size), GFP_KERNEL_ACCOUNT);
	if (!set)
		return ERR_PTR(-ENOMEM);
	set->sb = sb;
	set->size = size;
	memcpy(set->descriptor, descriptor, size);
	set->version = set->descriptor[ZIA_SET_VERSION_OFFSET];
	sha256(descriptor, size, digest);
	memcpy(set->id, digest, sizeof(set->id));
	zia_cache_init_set(set);

	ncr = open_with(set, kek, &set_ops, set);
	for (int i = 0; ncr == ERR_PTR(-ENOKEY) && i < ZIA_MAX_LOCAL_KEYS && mount->keks[i]; i++)
		ncr = open_with(set, mount->keks[i], &set_ops, set);
	if (IS_ERR(ncr)) {
		kfree(set);
		return ERR_CAST(ncr);
	}
	set->ncr = ncr;
	return set;
}

static void publish_set(struct zia_mount *mount, struct zia_set *set)
{
	lockdep_assert_held(&mount->sets_lock);
	list_add_tail_rcu(&set->node, &mount->sets);
	mount->set_count++;
}

static struct zia_set *find_known(struct zia_mount *mount, const u8 *tag)
{
	struct zia_set *set;

	guard(rcu)();
	list_for_each_entry_rcu(set, &mount->sets, node) {
		if (!memcmp(set->tag, tag, sizeof(set->tag)))
			return set;
	}
	return NULL;
}

static ssize_t read_copy(struct super_block *sb, const u8 *tag, const char *copy,
			 u8 descriptor[NCR_SET_MAX_SIZE + 1])
{
	struct file_name name = name_of(tag, copy);
	struct dentry *lower = zia_hidden_lookup(sb, zia_mount(sb)->store, name.text);
	ssize_t size;

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	size = zia_tree_read_start(sb, lower, descriptor, NCR_SET_MAX_SIZE + 1);
	dput(lower);
	return size;
}

static struct zia_set *load_copy(struct super_block *sb, const u8 *tag, const char *copy)
{
	u8 descriptor[NCR_SET_MAX_SIZE + 1];
	ssize_t size = read_copy(sb, tag, copy, descriptor);
	struct zia_set *set;

	if (size < 0)
		return ERR_PTR(size == -ENOENT || size == -EIO ? -EBADMSG : size);
	set = set_new(sb, descriptor, size, NULL);
	if (IS_ERR(set))
		return set;
	if (!memcmp(set->tag, tag, sizeof(set->tag)))
		return set;
	set_free(set);
	return ERR_PTR(-EBADMSG);
}

/* -EIO: no good descriptor. -EPROTONOSUPPORT: too new. -ENOKEY: its local key was not given. */
struct zia_set *zia_set_find(struct super_block *sb, const u8 tag[ZIA_TAG_SIZE])
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_set *set = find_known(mount, tag);
	int err = -EBADMSG;

	if (set)
		return set;
	guard(mutex)(&mount->sets_lock);
	set = find_known(mount, tag);
	if (set)
		return set;
	for (int i = 0; i < ARRAY_SIZE(copies); i++) {
		set = load_copy(sb, tag, copies[i]);
		if (!IS_ERR(set)) {
			publish_set(mount, set);
			return set;
		}
		if (err == -EBADMSG)
			err = PTR_ERR(set);
	}
	if (err == -EBADMSG)
		err = zia_eio(d_inode(mount->store), "the store has no good copy of set %3phN",
			      tag);
	return ERR_PTR(err);
}

static int write_copy(const struct zia_set *set, const char *copy)
{
	struct iattr readable = { .ia_valid = ATTR_MODE, .ia_mode = S_IFREG | 0644 };
	struct file_name name = name_of(set->tag, copy);
	struct super_block *sb = set->sb;
	struct file *file;
	loff_t pos = 0;
	ssize_t done;
	int err;

	CLASS(zia_mounter, saved)(sb);
	file = zia_hidden_create(sb, ZIA_STORE_TEMPORARY, 0600);
	if (IS_ERR(file))
		return PTR_ERR(file);
	done = zia_tree_setattr(file->f_path.dentry, readable) ?:
	       kernel_write(file, set->descriptor, set->size, &pos);
	if (done == set->size)
		err = vfs_fsync(file, 0) ?:
		      zia_tree_move(zia_mount(sb)->store, file->f_path.dentry, name.text, 0);
	else
		err = done < 0 ? done : -ENOSPC;
	__fput_sync(file);
	if (err)
		zia_hidden_remove(sb, zia_mount(sb)->store, ZIA_STORE_TEMPORARY);
	return err;
}

/* Whatever is in the store under the tag may be some directory's only way in: never replace it. */
static int store_set(const struct zia_set *set)
{
	u8 found[NCR_SET_MAX_SIZE + 1];
	bool missing[ARRAY_SIZE(copies)];
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(copies); i++) {
		ssize_t size = read_copy(set->sb, set->tag, copies[i], found);

		missing[i] = size == -ENOENT;
		if (missing[i])
			continue;
		if (size < 0)
			return size;
		if (size != set->size || memcmp(found, set->descriptor, size))
			return -EEXIST;
	}
	for (int i = 0; !err && i < ARRAY_SIZE(copies); i++)
		err = missing[i] ? write_copy(set, copies[i]) : 0;
	return err ?: zia_tree_sync(set->sb, zia_mount(set->sb)->store);
}

/* Adds a set to the volume, durably, if the caller can use it. -EEXIST: its tag is taken. */
struct zia_set *zia_set_install(struct super_block *sb, const void *descriptor, size_t size,
				struct ncr_key *kek)
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_set *set;
	int err;

	guard(mutex)(&mount->sets_lock);
	list_for_each_entry(set, &mount->sets, node) {
		if (set->size == size && !memcmp(set->descriptor, descriptor, size))
			return set;
	}
	/* Leave room for the sets that other users' directories already have. */
	if (mount->set_count >= MAX_SETS / 2 && !capable(CAP_SYS_ADMIN))
		return ERR_PTR(-EDQUOT);
	set = set_new(sb, descriptor, size, kek);
	if (IS_ERR(set))
		return set;
	if (find_known(mount, set->tag))
		err = -EEXIST;
	else if (zia_user_access(set, current_cred()) == -EACCES)
		err = -EACCES;
	else
		err = store_set(set);
	if (err) {
		set_free(set);
		return ERR_PTR(err);
	}
	publish_set(mount, set);
	return set;
}

/* Once the last inode is gone. A set that is still being secured may look at the others. */
void zia_sets_close(struct super_block *sb)
{
	struct zia_mount *mount = zia_mount(sb);
	struct zia_set *set, *next;

	list_for_each_entry(set, &mount->sets, node)
		ncr_set_close(set->ncr);
	list_for_each_entry_safe(set, next, &mount->sets, node)
		kfree(set);
}
