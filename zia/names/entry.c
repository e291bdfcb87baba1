// SPDX-License-Identifier: GPL-2.0-only
/* What all the operations that change a directory share. The directory is locked. */

#include <linux/mount.h>

#include "access.h"
#include "core/dentry.h"
#include "core/keyfile.h"
#include "core/update.h"
#include "entry.h"
#include "name.h"

int zia_change_begin(struct inode *dir)
{
	int err = zia_access_check(dir) ?: zia_dir_ready(dir);

	return err ? zia_restart_if_away(err) : mnt_get_write_access(zia_mount(dir->i_sb)->lower);
}

/* Gives the operation's result. After an error, all that it did has been undone. */
int zia_change_end(struct inode *dir, struct dentry *dentry, int err)
{
	mnt_put_write_access(zia_mount(dir->i_sb)->lower);
	zia_inode_refresh(dir);

	/* The lower directory was changed behind our back: look the name up again. */
	if (err == -ESTALE || err == -EEXIST)
		d_drop(dentry);
	return zia_restart_if_away(err);
}

/* Finds the lower dentry anew, and if that is negative, makes the sidecar that it needs. */
int zia_entry_resolve(struct inode *dir, struct dentry *dentry)
{
	struct zia_name name;
	struct dentry *lower = zia_name_resolve(&name, dir, &dentry->d_name);

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	zia_dentry_set_lower(dentry, lower);
	return d_is_positive(lower) ? -EEXIST : zia_sidecar_write(dir, &name);
}

/* Readies a negative dentry for an object. */
int zia_entry_claim(struct inode *dir, struct dentry *dentry)
{
	if (dentry->d_name.len <= ZIA_SHORT_NAME_MAX &&
	    !test_bit(ZIA_REKEYED, &zia_inode(dir)->flags))
		return 0;
	return zia_entry_resolve(dir, dentry);
}

/* Undoes that, when no object came of it. */
void zia_entry_abandon(struct inode *dir, struct dentry *dentry)
{
	struct dentry *lower = zia_lower_dentry(dentry);
	struct zia_hidden_name sidecar;

	if (d_is_positive(lower) && !d_unhashed(lower))
		return;
	zia_sidecar_of(&sidecar, lower);
	zia_sidecar_remove(dir, &sidecar);
}
