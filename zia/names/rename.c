// SPDX-License-Identifier: GPL-2.0-only
/* A rename encrypts only the new name. Hidden entries are made before it, and removed after. */

#include "access.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "core/residue.h"
#include "core/update.h"
#include "entry.h"
#include "grant.h"
#include "name.h"
#include "operations.h"
#include "remove.h"

struct place {
	struct inode *dir;
	struct dentry *dentry;
};

/* The set of a subdirectory, which may need a grant. NULL for anything else. */
static struct zia_set *granted_set(const struct place *place)
{
	return d_is_dir(place->dentry) ? zia_inode_set(d_inode(place->dentry)) : NULL;
}

static int give_grant(const struct place *place, const struct zia_set *set)
{
	return set ? zia_grant_give(place->dir, &place->dentry->d_name, set) : 0;
}

static void revoke_grant(const struct place *place, const struct zia_set *gone,
			 const struct zia_set *present)
{
	if (gone && gone != present)
		zia_grant_revoke(place->dir, &place->dentry->d_name, gone);
}

/* Whether the new name may rest on hidden entries that the old one did not. */
static bool needs_more(const struct place *from, const struct place *to)
{
	return from->dir != to->dir || to->dentry->d_name.len > ZIA_SHORT_NAME_MAX ||
	       (d_is_dir(from->dentry) && !zia_dir_accepts(to->dir, granted_set(from)));
}

static int sync_hidden(const struct place *from, const struct place *to)
{
	return needs_more(from, to) ? zia_dentry_sync(to->dentry) : 0;
}

static int rename_lower(const struct place *from, const struct place *to, unsigned int flags)
{
	int err = sync_hidden(from, to) ?: flags & RENAME_EXCHANGE ? sync_hidden(to, from) : 0;

	if (err)
		return err;
	/* Never replace something that the VFS did not know of. */
	if (d_is_negative(to->dentry))
		flags |= RENAME_NOREPLACE;
	err = zia_tree_rename(zia_inode(from->dir)->lower, zia_lower_dentry(from->dentry),
			      zia_inode(to->dir)->lower, zia_lower_dentry(to->dentry), flags);
	return err == -EEXIST ? -ESTALE : err;
}

static int rename_to_new(const struct place *from, const struct place *to, unsigned int flags)
{
	int err = zia_entry_claim(to->dir, to->dentry);

	if (err)
		return err;
	err = rename_lower(from, to, flags);
	if (err)
		zia_entry_abandon(to->dir, to->dentry);
	return err;
}

static int rename_over_directory(const struct place *from, const struct place *to,
				 unsigned int flags)
{
	struct zia_removal removal;
	int err;

	err = zia_removal_begin(&removal, to->dir, to->dentry);
	if (err)
		return err;
	if (removal.set_aside)
		err = zia_entry_resolve(to->dir, to->dentry);
	err = err ?: rename_lower(from, to, flags);
	if (err)
		zia_removal_undo(&removal, to->dir, to->dentry, zia_lower_dentry(to->dentry));
	else
		zia_removal_end(d_inode(to->dentry));
	return err;
}

static int rename_object(const struct place *from, const struct place *to, unsigned int flags)
{
	struct zia_hidden_name sidecar;
	int err;

	zia_sidecar_of(&sidecar, zia_lower_dentry(from->dentry));
	if (d_is_negative(to->dentry))
		err = rename_to_new(from, to, flags);
	else if (d_is_dir(to->dentry) && !(flags & RENAME_EXCHANGE))
		err = rename_over_directory(from, to, flags);
	else
		err = rename_lower(from, to, flags);
	if (err)
		return err;

	if (!(flags & (RENAME_EXCHANGE | RENAME_WHITEOUT)))
		zia_sidecar_remove(from->dir, &sidecar);
	if (!(flags & RENAME_EXCHANGE))
		zia_residue_watch(from->dentry);
	zia_inode_refresh(from->dir);
	zia_inode_refresh(d_inode(from->dentry));
	if (d_is_positive(to->dentry))
		zia_inode_refresh(d_inode(to->dentry));
	return 0;
}

static int rename_with_grants(const struct place *from, const struct place *to, unsigned int flags)
{
	const struct zia_set *source = granted_set(from), *target = granted_set(to);
	const struct zia_set *returning = flags & RENAME_EXCHANGE ? target : NULL;
	int err;

	err = give_grant(to, source) ?: give_grant(from, returning) ?:
	      rename_object(from, to, flags);
	if (err) {
		revoke_grant(to, source, target);
		revoke_grant(from, returning, source);
	} else {
		revoke_grant(to, target, source);
		revoke_grant(from, source, returning);
	}
	return err;
}

int zia_rename(struct mnt_idmap *idmap, struct inode *old_dir, struct dentry *old,
	       struct inode *new_dir, struct dentry *new, unsigned int flags)
{
	const struct place from = { old_dir, old }, to = { new_dir, new };
	int err;

	if (flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE | RENAME_WHITEOUT))
		return -EINVAL;
	if (!zia_same_sets(old_dir, new_dir))
		return -EXDEV;
	err = zia_change_begin(new_dir);
	if (err)
		return err;
	err = zia_dir_ready(old_dir) ?: rename_with_grants(&from, &to, flags);
	if (err == -ESTALE)
		d_drop(old);
	return zia_change_end(new_dir, new, err);
}
