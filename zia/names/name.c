// SPDX-License-Identifier: GPL-2.0-only
/* Names. One that is too long for the lower directory keeps only its SIV there. */

#include <linux/namei.h>

#include "base/compat.h"
#include "base/log.h"
#include "core/update.h"
#include "name.h"

static const struct ncr_siv_context context = { .label = ZIA_LABEL_NAME };

static_assert(ZIA_ID_SIZE == NCR_SIV_SIZE);
static_assert(ZIA_BASE64_UNBROKEN(NCR_SIV_SIZE + ZIA_SHORT_NAME_MAX) == ZIA_LOWER_NAME_MAX);

static bool is_long(size_t sealed_size)
{
	return sealed_size > NCR_SIV_SIZE + ZIA_SHORT_NAME_MAX;
}

int zia_name_encrypt(struct zia_name *name, const struct zia_key *key, const struct qstr *plain)
{
	size_t len = round_up(plain->len, ZIA_NAME_BLOCK);
	u8 padded[NAME_MAX + 1] __uninitialized;
	int err;

	if (plain->len > NAME_MAX)
		return -ENAMETOOLONG;
	memcpy_and_pad(padded, len, plain->name, plain->len, 0);
	err = ncr_dirkey_encrypt(key->set->ncr, &key->dirkey, &context, padded, len, name->sealed);
	memzero_explicit(padded, len);
	if (err)
		return err;
	name->size = NCR_SIV_SIZE + len;
	zia_base64_encode(name->text, name->sealed,
			  is_long(name->size) ? NCR_SIV_SIZE : name->size);
	return 0;
}

/* The bytes that a lower name stands for. */
static ssize_t decode_name(u8 *sealed, struct inode *dir, const char *text, size_t len)
{
	ssize_t size = zia_base64_decode(sealed, NCR_SIV_SIZE + ZIA_SHORT_NAME_MAX, text, len);
	struct zia_hidden_name sidecar;

	if (size != NCR_SIV_SIZE)
		return size > NCR_SIV_SIZE ? size : -EBADMSG;
	zia_hidden_name(&sidecar, ZIA_SIDECAR_PREFIX, sealed);
	size = zia_hidden_read(dir->i_sb, zia_inode(dir)->lower, sidecar.text,
			       sealed + NCR_SIV_SIZE, NAME_MAX + 1);
	if (size == -ENOMEM)
		return size;
	return size > ZIA_SHORT_NAME_MAX ? NCR_SIV_SIZE + size : -EBADMSG;
}

static int open_under(struct zia_plain_name *plain, const struct zia_key *key, const u8 *sealed,
		      size_t size)
{
	size_t padded = size - NCR_SIV_SIZE, len;
	int err;

	err = ncr_dirkey_decrypt(key->set->ncr, &key->dirkey, &context, sealed, size, plain->text);
	if (err)
		return err;

	/* Another member of the set may have made it, with other software. */
	len = strnlen(plain->text, padded);
	if (len > NAME_MAX || round_up(len, ZIA_NAME_BLOCK) != padded ||
	    memchr_inv(plain->text + len, 0, padded - len) || memchr(plain->text, '/', len) ||
	    name_is_dot_dotdot(plain->text, len)) {
		memzero_explicit(plain->text, padded);
		return -EBADMSG;
	}
	plain->name = (struct qstr)QSTR_INIT(plain->text, len);
	plain->key = key;
	return 0;
}

/* -EBADMSG: the name is hidden or foreign. A failure leaves nothing to wipe. */
int zia_name_decrypt(struct zia_plain_name *plain, struct inode *dir, const char *text, size_t len)
{
	const struct zia_inode *zi = zia_inode(dir);
	u8 sealed[NCR_SIV_SIZE + NAME_MAX + 1] __uninitialized;
	ssize_t size = decode_name(sealed, dir, text, len);
	int err;

	if (size < 0)
		return size;
	if (size % ZIA_NAME_BLOCK)
		return -EBADMSG;
	err = open_under(plain, &zi->key, sealed, size);
	if (err == -EBADMSG && zi->next.set)
		err = open_under(plain, &zi->next, sealed, size);
	return zia_explain(err, d_inode(zi->lower), ZIA_BAD_DIRKEY);
}

void zia_name_wipe(struct zia_plain_name *plain)
{
	memzero_explicit(plain->text, plain->name.len);
}

static struct dentry *find_under(struct zia_name *name, struct inode *dir,
				 const struct zia_key *key, const struct qstr *plain)
{
	int err = zia_name_encrypt(name, key, plain);

	if (err)
		return ERR_PTR(zia_explain(err, zia_lower_inode(dir), ZIA_BAD_DIRKEY));
	return lookup_one_unlocked(&nop_mnt_idmap, &QSTR(name->text), zia_inode(dir)->lower);
}

/* The lower dentry for @plain. If that is negative, @name is the one to give a new object. */
struct dentry *zia_name_resolve(struct zia_name *name, struct inode *dir, const struct qstr *plain)
{
	const struct zia_inode *zi = zia_inode(dir);
	struct dentry *lower;

	if (unlikely(zi->next.set)) {
		lower = find_under(name, dir, &zi->key, plain);
		if (IS_ERR(lower) || d_is_positive(lower))
			return lower;
		dput(lower);
	}
	return find_under(name, dir, zia_newest_key(dir), plain);
}

/* Does nothing for a short name. */
int zia_sidecar_write(struct inode *dir, const struct zia_name *name)
{
	struct zia_hidden_name sidecar;

	if (!is_long(name->size))
		return 0;
	zia_hidden_name(&sidecar, ZIA_SIDECAR_PREFIX, name->sealed);
	return zia_dir_write_hidden(dir, sidecar.text, name->sealed + NCR_SIV_SIZE,
				    name->size - NCR_SIV_SIZE);
}

/* The sidecar of @lower's present name. It is empty if that is short. */
void zia_sidecar_of(struct zia_hidden_name *sidecar, struct dentry *lower)
{
	sidecar->text[0] = '\0';
	spin_lock(&lower->d_lock);
	if (lower->d_name.len == ZIA_ID_CHARS)
		snprintf(sidecar->text, sizeof(sidecar->text), ZIA_SIDECAR_PREFIX "%s",
			 lower->d_name.name);
	spin_unlock(&lower->d_lock);
}

/* A failure leaves a sidecar that belongs to nothing, as a crash would. */
void zia_sidecar_remove(struct inode *dir, const struct zia_hidden_name *sidecar)
{
	if (sidecar->text[0])
		zia_hidden_remove(dir->i_sb, zia_inode(dir)->lower, sidecar->text);
}
