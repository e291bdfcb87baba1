// SPDX-License-Identifier: GPL-2.0-only
/* A directory's word that a subdirectory of a given name is meant to have another set. */

#include "core/update.h"
#include "grant.h"
#include "lower/hidden.h"

static int name_grant(struct zia_hidden_name *grant, const struct zia_key *key,
		      const struct qstr *name, const struct zia_set *set)
{
	u8 data[NCR_SET_ID_SIZE + NAME_MAX], mac[NCR_SIV_SIZE];
	const struct ncr_siv_context context = {
		ZIA_LABEL_GRANT, data, NCR_SET_ID_SIZE + name->len
	};
	int err;

	if (name->len > NAME_MAX)
		return -ENAMETOOLONG;
	memcpy(data, set->id, NCR_SET_ID_SIZE);
	memcpy(data + NCR_SET_ID_SIZE, name->name, name->len);
	err = ncr_dirkey_encrypt(key->set->ncr, &key->dirkey, &context, "", 0, mac);
	memzero_explicit(data, context.len);
	if (!err)
		zia_hidden_name(grant, ZIA_GRANT_PREFIX, mac);
	return err;
}

static int check_under(struct inode *dir, const struct zia_key *key, const struct qstr *name,
		       const struct zia_set *set)
{
	struct zia_hidden_name grant;
	struct dentry *found;
	int err;

	err = name_grant(&grant, key, name, set);
	if (err)
		return err;
	found = zia_hidden_lookup(dir->i_sb, zia_inode(dir)->lower, grant.text);
	if (IS_ERR(found))
		return PTR_ERR(found);
	dput(found);
	return 0;
}

/* -ENOENT: the set is unexpected. */
int zia_grant_check(struct inode *dir, const struct qstr *name, const struct zia_set *set)
{
	const struct zia_inode *zi = zia_inode(dir);
	int err;

	if (zia_dir_accepts(dir, set))
		return 0;
	/* Or an old copy of a subdirectory could bring back files that have no tags. */
	if (set->version < zia_inode_set(dir)->version)
		return -ENOENT;
	err = check_under(dir, &zi->key, name, set);
	return err == -ENOENT && zi->next.set ? check_under(dir, &zi->next, name, set) : err;
}

/* Does nothing if @dir accepts the set anyway. */
int zia_grant_give(struct inode *dir, const struct qstr *name, const struct zia_set *set)
{
	static const u8 version = ZIA_FORMAT_VERSION;
	struct zia_hidden_name grant;

	if (zia_dir_accepts(dir, set))
		return 0;
	return name_grant(&grant, zia_newest_key(dir), name, set) ?:
	       zia_dir_write_hidden(dir, grant.text, &version, sizeof(version));
}

/* A failure leaves a grant that belongs to nothing, as a crash would. */
void zia_grant_revoke_under(struct inode *dir, const struct zia_key *key, const struct qstr *name,
			    const struct zia_set *set)
{
	struct zia_hidden_name grant;

	if (key->set && set != key->set && !name_grant(&grant, key, name, set))
		zia_hidden_remove(dir->i_sb, zia_inode(dir)->lower, grant.text);
}

void zia_grant_revoke(struct inode *dir, const struct qstr *name, const struct zia_set *set)
{
	zia_grant_revoke_under(dir, &zia_inode(dir)->key, name, set);
	zia_grant_revoke_under(dir, &zia_inode(dir)->next, name, set);
}
