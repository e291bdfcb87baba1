// SPDX-License-Identifier: GPL-2.0-only
/* A symlink's target is decrypted for each use, and is never cached. */

#include <linux/slab.h>

#include "access.h"
#include "base/inode.h"
#include "base/log.h"
#include "lower/base64.h"
#include "operations.h"
#include "symlink.h"

static const struct zia_purpose purpose = { ZIA_LABEL_SYMLINK, "target" };

loff_t zia_symlink_size(loff_t lower_size)
{
	return max_t(loff_t, zia_base64_bytes(lower_size) - sizeof(struct zia_envelope), 0);
}

/* The lower target, to be freed. */
char *zia_symlink_seal(const struct zia_key *key, const char *target)
{
	size_t len = strlen(target), size = sizeof(struct zia_envelope) + len;
	size_t chars = zia_base64_chars(size);
	struct zia_envelope *envelope;
	char *text;
	int err;

	if (chars >= PATH_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	text = kmalloc(chars + 1 + size, GFP_KERNEL);
	if (!text)
		return ERR_PTR(-ENOMEM);
	envelope = (void *)text + chars + 1;
	err = zia_envelope_seal(envelope, key, &purpose, target, len);
	if (err) {
		kfree(text);
		return ERR_PTR(err);
	}
	zia_base64_encode(text, envelope, size);
	return text;
}

/* The envelope, to be freed, and the length of the target in it. */
static struct zia_envelope *read_envelope(struct super_block *sb, struct dentry *lower, size_t *len)
{
	DEFINE_DELAYED_CALL(done);
	struct zia_envelope *envelope;
	const char *text;
	ssize_t size;
	size_t chars;

	CLASS(zia_mounter, saved)(sb);
	text = vfs_get_link(lower, &done);
	if (IS_ERR(text))
		return ERR_CAST(text);
	chars = strlen(text);
	envelope = kmalloc(chars, GFP_KERNEL);
	size = envelope ? zia_base64_decode(envelope, chars, text, chars) : -ENOMEM;
	do_delayed_call(&done);
	if (size <= (ssize_t)sizeof(*envelope)) {
		kfree(envelope);
		if (size == -ENOMEM)
			return ERR_PTR(size);
		return ERR_PTR(zia_eio(d_inode(lower), "its target is malformed"));
	}
	*len = size - sizeof(*envelope);
	return envelope;
}

/* The envelope without its ciphertext. It is not authenticated. */
int zia_symlink_head(struct super_block *sb, struct dentry *lower, struct zia_envelope *head)
{
	size_t len;
	struct zia_envelope *envelope = read_envelope(sb, lower, &len);

	if (IS_ERR(envelope))
		return PTR_ERR(envelope);
	*head = *envelope;
	kfree(envelope);
	return 0;
}

/* The target, to be freed with kfree_sensitive(). It does not check who calls. */
char *zia_symlink_decrypt(struct super_block *sb, struct dentry *lower, struct zia_set *set)
{
	size_t len;
	struct zia_envelope *envelope = read_envelope(sb, lower, &len);
	char *target;
	int err = -ENOMEM;

	if (IS_ERR(envelope))
		return ERR_CAST(envelope);
	target = kzalloc(len + 1, GFP_KERNEL);
	if (target)
		err = zia_envelope_open(envelope, d_inode(lower), set, &purpose, target, len);
	kfree(envelope);
	if (!err && strlen(target) == len)
		return target;
	kfree_sensitive(target);
	return ERR_PTR(err ?: zia_eio(d_inode(lower), "its target has a zero byte"));
}

static void wipe_target(void *target)
{
	kfree_sensitive(target);
}

const char *zia_get_link(struct dentry *dentry, struct inode *inode, struct delayed_call *done)
{
	char *target;
	int err;

	if (!dentry)
		return ERR_PTR(-ECHILD);
	err = zia_access_wait(inode);
	if (err)
		return ERR_PTR(err);
	target = zia_symlink_decrypt(inode->i_sb, zia_inode(inode)->lower, zia_inode_set(inode));
	if (IS_ERR(target))
		return ERR_PTR(zia_restart_if_away(PTR_ERR(target)));
	set_delayed_call(done, wipe_target, target);
	return target;
}
