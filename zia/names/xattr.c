// SPDX-License-Identifier: GPL-2.0-only
/*
 * Extended attributes keep their names. The values of "user." and "trusted." are
 * encrypted. Those of "security." are not: the kernel reads them with no key at
 * hand, and they guard the lower inode too.
 */

#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <linux/xattr.h>

#include "access.h"
#include "base/log.h"
#include "cache/gate.h"
#include "contents/file.h"
#include "contents/redo.h"
#include "core/keyfile.h"
#include "core/update.h"
#include "lower/envelope.h"
#include "lower/tree.h"
#include "operations.h"
#include "xattr.h"

#define PURPOSE(name)	{ ZIA_LABEL_XATTR, "attribute", name }
/* XFS shows root an inode's ACLs under this prefix too, and takes them by it. */
#define XFS_ACL_PREFIX	XATTR_TRUSTED_PREFIX "SGI_ACL_"

static bool is_secret(const char *name)
{
	return str_has_prefix(name, XATTR_USER_PREFIX) ||
	       (str_has_prefix(name, XATTR_TRUSTED_PREFIX) &&
		!str_has_prefix(name, XFS_ACL_PREFIX));
}

/* The rest, such as Btrfs's properties, are the lower file system's own. */
static bool is_ours(const char *name)
{
	return is_secret(name) || str_has_prefix(name, XATTR_SECURITY_PREFIX);
}

static ssize_t get_lower(struct dentry *lower, const char *name, void *value, size_t room)
{
	return __vfs_getxattr(lower, d_inode(lower), name, value, room);
}

/* Gives the size, and a buffer to be freed with kvfree(). @name is NULL for the list of names. */
static ssize_t read_xattr(struct dentry *lower, const char *name, void **value)
{
	ssize_t size;

	do {
		size = name ? get_lower(lower, name, NULL, 0) : vfs_listxattr(lower, NULL, 0);
		if (size < 0)
			return size;
		*value = kvmalloc(++size, GFP_KERNEL);
		if (!*value)
			return -ENOMEM;
		size = name ? get_lower(lower, name, *value, size) :
			      vfs_listxattr(lower, *value, size);
		if (size < 0)
			kvfree(*value);
	} while (size == -ERANGE && !fatal_signal_pending(current));
	return size;
}

static int seal_and_set(struct dentry *lower, const struct zia_key *key, const char *name,
			const void *value, size_t len, int flags)
{
	const struct zia_purpose purpose = PURPOSE(name);
	size_t size = sizeof(struct zia_envelope) + len;
	struct zia_envelope *envelope;
	int err;

	if (size > XATTR_SIZE_MAX)
		return -E2BIG;
	envelope = kvmalloc(size, GFP_KERNEL);
	if (!envelope)
		return -ENOMEM;
	err = zia_envelope_seal(envelope, key, &purpose, value, len) ?:
	      zia_tree_setxattr(lower, name, envelope, size, flags);
	kvfree(envelope);
	return err;
}

static struct zia_set *either_set(const struct inode *inode, const struct zia_keyref *ref)
{
	struct zia_set *next = READ_ONCE(zia_inode(inode)->next.set);

	return zia_keyref_is_of(ref, next) ? next : zia_inode_set(inode);
}

/* During a rekey, an attribute's set may be ahead of its object's, or behind it. */
static struct zia_set *set_for(struct dentry *dentry, struct inode *inode,
			       const struct zia_keyref *ref)
{
	struct zia_set *set = either_set(inode, ref);
	struct dentry *parent;

	if (zia_keyref_is_of(ref, set) || S_ISDIR(inode->i_mode))
		return set;
	parent = dget_parent(dentry);
	set = either_set(d_inode(parent), ref);
	dput(parent);
	return set;
}

static int try_get_secret(struct dentry *dentry, struct inode *inode, const char *name,
			  void *value, size_t room)
{
	const struct zia_purpose purpose = PURPOSE(name);
	struct zia_envelope *envelope;
	struct zia_set *set;
	ssize_t len;
	int err;

	len = zia_access_wait(inode) ?:
	      read_xattr(zia_inode(inode)->lower, name, (void **)&envelope);
	if (len < 0)
		return len;
	len -= sizeof(*envelope);
	if (len < 0) {
		err = zia_eio(zia_lower_inode(inode), "its attribute is cut short");
	} else if (room < len) {
		err = room ? -ERANGE : 0;
	} else {
		set = set_for(dentry, inode, &envelope->ref);
		err = zia_gate(set, current_cred()) ?:
		      zia_envelope_open(envelope, zia_lower_inode(inode), set, &purpose, value,
					len);
	}
	kvfree(envelope);
	return err ?: len;
}

/* The token may leave again after the wait, and an io_uring worker cannot restart its call. */
static int get_secret(const struct xattr_handler *handler, struct dentry *dentry,
		      struct inode *inode, const char *suffix, void *value, size_t room)
{
	const char *name = xattr_full_name(handler, suffix);
	int len;

	if (!is_secret(name))
		return -EOPNOTSUPP;
	do {
		len = try_get_secret(dentry, inode, name, value, room);
	} while (len == -EAGAIN && !fatal_signal_pending(current));
	return len;
}

static int try_set_secret(struct inode *inode, const char *name, const void *value, size_t len,
			  int flags)
{
	const struct path lower = zia_lower_path(inode);
	int err;

	err = zia_access_wait_locked(inode, current_cred()) ?: zia_dir_ready(inode) ?:
	      mnt_get_write_access(lower.mnt);
	if (err)
		return err;
	if (value)
		err = seal_and_set(lower.dentry, zia_newest_key(inode), name, value, len, flags);
	else
		err = zia_tree_setxattr(lower.dentry, name, NULL, 0, 0);
	mnt_put_write_access(lower.mnt);
	zia_inode_refresh(inode);
	return err;
}

static int set_secret(const struct xattr_handler *handler, struct mnt_idmap *idmap,
		      struct dentry *dentry, struct inode *inode, const char *suffix,
		      const void *value, size_t len, int flags)
{
	const char *name = xattr_full_name(handler, suffix);
	int err;

	if (!is_secret(name))
		return -EOPNOTSUPP;
	do {
		err = try_set_secret(inode, name, value, len, flags);
	} while (err == -EAGAIN && !fatal_signal_pending(current));
	return err;
}

static int get_clear(const struct xattr_handler *handler, struct dentry *dentry,
		     struct inode *inode, const char *suffix, void *value, size_t room)
{
	return get_lower(zia_inode(inode)->lower, xattr_full_name(handler, suffix), value, room);
}

static int set_clear(const struct xattr_handler *handler, struct mnt_idmap *idmap,
		     struct dentry *dentry, struct inode *inode, const char *suffix,
		     const void *value, size_t len, int flags)
{
	const char *name = xattr_full_name(handler, suffix);
	const struct path lower = zia_lower_path(inode);
	int err;

	/* IMA sets its own as a file is closed, which must not wait. */
	err = strcmp(name, XATTR_NAME_IMA) ? zia_access_wait_locked(inode, current_cred()) : 0;
	if (!err && !strcmp(name, XATTR_NAME_CAPS)) {
		if (!capable_wrt_inode_uidgid(&nop_mnt_idmap, d_inode(lower.dentry), CAP_SETFCAP))
			return -EPERM;
		/* A later write to the lower file would take the capabilities away. */
		if (S_ISREG(inode->i_mode))
			err = value ? zia_restart_if_away(zia_contents_settle(inode)) :
				      zia_redo_complete(inode);
	}
	err = err ?: mnt_get_write_access(lower.mnt);
	if (err)
		return err;
	err = zia_tree_setxattr(lower.dentry, name, value, len, flags);
	mnt_put_write_access(lower.mnt);
	zia_inode_refresh(inode);
	return err;
}

const struct xattr_handler *const zia_xattr_handlers[] = {
	&(const struct xattr_handler){
		.prefix = XATTR_SECURITY_PREFIX, .get = get_clear, .set = set_clear
	},
	&(const struct xattr_handler){
		.prefix = XATTR_USER_PREFIX, .get = get_secret, .set = set_secret
	},
	&(const struct xattr_handler){
		.prefix = XATTR_TRUSTED_PREFIX, .get = get_secret, .set = set_secret
	},
	NULL
};

/* Like stat(), this shows nothing that the lower inode does not. */
ssize_t zia_listxattr(struct dentry *dentry, char *list, size_t size)
{
	char *names;
	ssize_t total = read_xattr(zia_inode(d_inode(dentry))->lower, NULL, (void **)&names);
	size_t used = 0, len;

	if (total < 0)
		return total;
	for (const char *name = names; name < names + total; name += len) {
		len = strlen(name) + 1;
		if (!is_ours(name) && !is_posix_acl_xattr(name))
			continue;
		if (used + len <= size)
			memcpy(list + used, name, len);
		used += len;
	}
	kvfree(names);
	return size && used > size ? -ERANGE : used;
}

struct conversion {
	struct dentry *to;
	struct zia_set *old;
	const struct zia_key *key;
};

typedef int attribute_fn(const char *name, const void *value, size_t size,
			 const struct conversion *conversion);

static int each_attribute(struct dentry *lower, attribute_fn *visit,
			  const struct conversion *conversion)
{
	void *names, *value;
	ssize_t total = read_xattr(lower, NULL, &names);
	int err = 0;

	if (total < 0)
		return total == -EOPNOTSUPP ? 0 : total;
	for (char *name = names; !err && name < (char *)names + total; name += strlen(name) + 1) {
		ssize_t size;

		if (!is_ours(name))
			continue;
		size = read_xattr(lower, name, &value);
		if (size < 0) {
			err = size == -ENODATA ? 0 : size;
			continue;
		}
		err = visit(name, value, size, conversion);
		kvfree(value);
	}
	kvfree(names);
	return err;
}

/* A value that is not an envelope of the old set is foreign, or is done. */
static int convert_xattr(const char *name, const void *value, size_t size,
			 const struct conversion *conversion)
{
	const struct zia_purpose purpose = PURPOSE(name);
	const struct zia_envelope *envelope = value;
	size_t len = size - sizeof(*envelope);
	void *plaintext;
	int err;

	if (!is_secret(name) || size < sizeof(*envelope) ||
	    !zia_keyref_is_of(&envelope->ref, conversion->old))
		return 0;
	plaintext = kvmalloc(len + 1, GFP_KERNEL);
	if (!plaintext)
		return -ENOMEM;
	err = zia_envelope_open(envelope, d_inode(conversion->to), conversion->old, &purpose,
				plaintext, len) ?:
	      seal_and_set(conversion->to, conversion->key, name, plaintext, len, XATTR_REPLACE);
	kvfree_sensitive(plaintext, len);
	return err;
}

/* Moves the attributes of a locked inode from the set @old to @key. */
int zia_xattrs_convert(struct inode *inode, struct zia_set *old, const struct zia_key *key)
{
	const struct conversion conversion = { zia_inode(inode)->lower, old, key };

	CLASS(zia_mounter, saved)(inode->i_sb);
	return each_attribute(conversion.to, convert_xattr, &conversion);
}

static int copy_xattr(const char *name, const void *value, size_t size,
		      const struct conversion *conversion)
{
	return zia_tree_setxattr(conversion->to, name, value, size, 0);
}

/* Between two lower inodes. */
int zia_xattrs_copy(struct dentry *lower, struct dentry *to)
{
	return each_attribute(lower, copy_xattr, &(struct conversion){ .to = to });
}
