// SPDX-License-Identifier: GPL-2.0-or-later
/* Decrypts a lower tree with no module. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "commands.h"
#include "common/memory.h"
#include "common/progress.h"
#include "offline-keys.h"
#include "target.h"
#include "zia/volume/contents.h"
#include "zia/volume/findings.h"
#include "zia/volume/walk.h"

#define STRAY_PREFIX	"zia-lost."

static struct place top;
static int store = -1;

static bool decrypt_blocks(const struct node *node, int out)
{
	return !node->header || contents_decrypt(node, out);
}

static void decrypt_attributes(struct place *place)
{
	if (!place->node->is_foreign)
		walk_attributes(place->node, target_set_attribute, place);
}

static const struct filler filler = { decrypt_blocks, decrypt_attributes };

/* Copies of one file have names that start alike. */
static const char *stray_name(const struct node *node, int dir)
{
	const char *first = xformat(STRAY_PREFIX "%.22s", node->lower), *name = first;
	struct stat st;

	for (unsigned int number = 2; !fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW); number++)
		name = xformat("%s.%u", first, number);
	return name;
}

/* What may have been planted does not get the name that it asks for. */
static struct place choose_place(const struct node *node)
{
	struct place place = { node, node->parent->copy, node->name, { 0 } };

	if (!node->name || node->is_unexpected || entry_exists(place.dir, place.name))
		place.name = stray_name(node, place.dir);
	return place;
}

static void note_stray(const struct place *place)
{
	if (place->node->parent && place->name != place->node->name)
		found(FINDING_NOTE, place->node, NULL, "it is saved as %s", place->name);
}

/* False if the file is in the middle of a rekey, and its contents are not to be had. */
static bool follow_redo(struct node *node)
{
	int redo = redo_open(store, node);

	if (redo >= 0) {
		close(node->fd);
		node->fd = redo;
	} else if (errno != ENOENT) {
		return false;
	} else if (redo_is_needed(node)) {
		found(FINDING_DAMAGED, node, NULL, REDO_IS_MISSING);
	}
	return true;
}

static bool is_recoverable(struct node *node)
{
	if (node->health == HEALTH_UNWRITTEN)
		return node->name;
	if (node->health != HEALTH_SOUND)
		return false;
	if (node->header)
		return follow_redo(node);
	/* A device needs no key, so without its name nothing vouches for it. */
	return node->name || node->target;
}

static bool recover_enter(struct node *node)
{
	struct place place = node->parent ? choose_place(node) : top;

	if (node->health == HEALTH_UNWRITTEN && !node->is_foreign)
		found(S_ISREG(node->st.st_mode) && !contents_are_blank(node) ? FINDING_DAMAGED :
		      FINDING_NOTE, node, NULL, "%s, so it is empty", node->problem);
	else if (!node->is_foreign)
		report_problem(node);

	if (!S_ISDIR(node->st.st_mode)) {
		if (is_recoverable(node) && target_make_object(&place))
			note_stray(&place);
		return false;
	}
	node->copy = target_make_directory(&place);
	node->copy_name = place.name;
	return node->copy >= 0;
}

static void recover_leave(struct node *node)
{
	struct place place = { node, node->parent ? node->parent->copy : top.dir, node->copy_name,
			       { 0 } };

	close(node->copy);
	if (node->parent && !node->name && !unlinkat(place.dir, place.name, AT_REMOVEDIR))
		return;
	target_set_metadata(&place);
	note_stray(&place);
}

/* It is at the volume's root, which may be above @node. False if it is there, but closed to us. */
static bool find_store(const struct node *node)
{
	struct stat st, below = { 0 };

	for (const char *up = "."; !fstatat(node->dir, up, &st, 0); up = xformat("%s/..", up)) {
		if (st.st_dev == below.st_dev && st.st_ino == below.st_ino)
			break;
		below = st;
		store = entry_open_directory(node->dir, xformat("%s/" ZIA_STORE, up));
		if (store >= 0)
			break;
		if (errno == EACCES && entry_read_link(node->dir, xformat("%s/" ZIA_KEYFILE, up)))
			return false;
	}
	return true;
}

static void cmd_recover(void)
{
	struct node *node = walk_open(operand(0));
	bool is_store_closed = !find_store(node);

	umask(077);
	offline_keys_take(true);
	if (store >= 0)
		sets_load_store(store);
	walk_examine_top(node, operand(0));
	top = target_open(node, operand(1), &filler, NULL);
	findings_start(option(OPT_JSON));
	if (is_store_closed)
		found(FINDING_SKIPPED, node, NULL,
		      "its store cannot be read, so a file in mid-rekey may be garbled");
	progress_start("recovered", 0);
	walk(node, &(const struct visitor){ recover_enter, recover_leave, .searches = true });
	findings_finish("recovered", target_finish());
}

const struct command recover_commands[] = {
	{
		"recover", "LOWER TARGET", cmd_recover,
		"decrypt a lower tree with no token and no module",
		"LOWER is a volume, a directory in one, or one of its files; it is only read.\n"
		"TARGET is new, or an empty directory. The keys come from the domain's escrow or\n"
		"from local keys' backups. Damage is listed, and the rest is recovered; what has\n"
		"lost its name is saved as zia-lost.*. Only root keeps owners and devices.\n",
		"  zia recover /home/.alice /mnt/rescue --escrow /media/safe/escrow\n"
		"  zia recover /srv/.data /mnt/rescue --backups /media/safe/data.key\n",
		.options = OFFLINE_KEY_OPTIONS | OPT(JSON),
	},
	{ }
};
