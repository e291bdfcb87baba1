// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/hex.h>

#include "base/inode.h"
#include "options.h"
#include "pin.h"

/* Two ids in hexadecimal. It has one length and lies in one sector, so a write is atomic. */
struct pin_text {
	struct {
		char id[2 * NCR_SET_ID_SIZE];
		char newline;
	} lines[2];
};

static struct pin_text text_of(const struct zia_set *set, const struct zia_set *next)
{
	const struct zia_set *sets[] = { set, next ?: set };
	struct pin_text text;

	for (int i = 0; i < ARRAY_SIZE(sets); i++)
		*bin2hex(text.lines[i].id, sets[i]->id, NCR_SET_ID_SIZE) = '\n';
	return text;
}

static bool pin_names(const struct pin_text *text, const struct zia_set *set)
{
	struct pin_text wanted;

	if (!set)
		return false;
	wanted = text_of(set, NULL);
	return !memcmp(&text->lines[0], &wanted.lines[0], sizeof(wanted.lines[0])) ||
	       !memcmp(&text->lines[1], &wanted.lines[1], sizeof(wanted.lines[1]));
}

static int pin_write(struct super_block *sb, const struct path *pin, struct pin_text text)
{
	struct file *file;
	loff_t pos = 0;
	ssize_t done;

	CLASS(zia_mounter, saved)(sb);
	file = dentry_open(pin, O_WRONLY, current_cred());
	if (IS_ERR(file))
		return PTR_ERR(file);
	done = kernel_write(file, &text, sizeof(text), &pos);
	if (done >= 0)
		done = done == sizeof(text) ? vfs_fsync(file, 0) : -ENOSPC;
	__fput_sync(file);
	return done;
}

int zia_pins_update(struct super_block *sb, const struct zia_set *next)
{
	const struct zia_inode *root = zia_inode(d_inode(sb->s_root));
	struct zia_mount *mount = zia_mount(sb);
	struct zia_source *source;
	int err = 0;

	lockdep_assert_held(&mount->sources_lock);
	list_for_each_entry(source, &mount->sources, node) {
		if (!err && source->pin.dentry)
			err = pin_write(sb, &source->pin,
					text_of(root->key.set, root->next.set ?: next));
	}
	return err;
}

static bool has_id(const struct zia_set *set, const u8 *id)
{
	return set && !memcmp(id, set->id, NCR_SET_ID_SIZE);
}

/*
 * One of two sets is enough, since each key authenticates the other before it is
 * used. That takes a token, so here the other is not added to a pin that exists.
 */
int zia_pin_check(struct super_block *sb, struct fs_context *fc)
{
	const struct zia_inode *root = zia_inode(d_inode(sb->s_root));
	const struct zia_set *set = root->key.set, *next = root->next.set;
	const struct zia_options *options = fc->fs_private;
	struct pin_text found = {}, text;
	loff_t pos = 0;
	ssize_t len;
	int err;

	lockdep_assert_held(&zia_mount(sb)->sources_lock);
	if (options->has_set && !has_id(set, options->set) && !has_id(next, options->set))
		return zia_refuse(fc, -EKEYREJECTED,
				  "its KEK set is %16phN, not the one that set= names",
				  set->id);
	if (!options->pin)
		return 0;
	len = kernel_read(options->pin, &found, sizeof(found), &pos);
	if (len < 0)
		return zia_refuse(fc, len, "cannot read its pin");

	if (options->has_set)
		text = text_of(has_id(set, options->set) ? set : next, NULL);
	else if (!len)
		text = text_of(set, next);
	else if (pin_names(&found, set) || pin_names(&found, next))
		text = next ? found : text_of(set, NULL);
	else
		return zia_refuse(fc, -EKEYREJECTED,
				  "another volume was here before; if you trust this one, mount it once with set=%16phN",
				  set->id);

	/* A host whose pins are read-only still checks them. */
	if (!memcmp(&found, &text, sizeof(text)) || !(options->pin->f_mode & FMODE_WRITE))
		return 0;
	err = pin_write(sb, &options->pin->f_path, text);
	return err ? zia_refuse(fc, err, "cannot write its pin: %pe", ERR_PTR(err)) : 0;
}
