// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks and mends the objects of a lower tree. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/memory.h"
#include "fsck.h"
#include "zia/tool/options.h"
#include "zia/volume/contents.h"
#include "zia/volume/verify.h"
#include "zia/volume/walk.h"

static struct {
	const struct node *root;
	bool is_mounted;
	bool has_lost;		/* there are blocks whose header the walk does not see */
	uint64_t objects;
	uint64_t untagged;	/* files whose contents cannot be checked */
} check;

/* A repair is no change that the user made. */
static void restore_times(const struct node *node, int fd)
{
	const struct timespec times[] = { node->st.st_atim, node->st.st_mtim };
	struct stat st;

	if (!fstat(fd, &st) && (st.st_mtim.tv_sec != node->st.st_mtim.tv_sec ||
				st.st_mtim.tv_nsec != node->st.st_mtim.tv_nsec))
		futimens(fd, times);
}

/* Opens the very file that was examined, even if its owner has made it read-only. */
static int open_for_writing(const struct node *node)
{
	const char *path = xformat("/proc/self/fd/%d", node->fd);
	int fd = open(path, O_WRONLY | O_CLOEXEC), error;

	if (fd >= 0 || errno != EACCES || fchmod(node->fd, node->st.st_mode | S_IWUSR))
		return fd;
	fd = open(path, O_WRONLY | O_CLOEXEC);
	error = errno;
	fchmod(node->fd, node->st.st_mode);
	errno = error;
	return fd;
}

static bool finish_writing(const struct node *node, int fd, bool done)
{
	int error = errno;

	if (fd < 0)
		return false;
	restore_times(node, fd);
	close(fd);
	errno = error;
	return done;
}

/* Copies the lower file to the new directory @folder in the root. */
static bool keep_copy(const struct node *node, const char *folder)
{
	int root = check.root->fd, dir, out;
	bool kept;

	dir = mkdirat(root, folder, 0700) ? -1 : entry_open_directory(root, folder);
	if (dir < 0)
		return false;
	out = openat(dir, node->lower, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	kept = out >= 0 && contents_copy(node, out) && !fsync(out) && !fsync(dir) && !fsync(root);
	if (out >= 0)
		close(out);
	close(dir);
	return kept;
}

/* Blocks without their header's nonce cannot be decrypted. They are kept all the same. */
static void mend_unwritten_file(const struct node *node)
{
	const char *remedy = "it held nothing, and is now empty";
	bool is_blank = contents_are_blank(node);
	uint8_t unique[MAC_SIZE];
	int fd;

	check.has_lost |= !is_blank;
	if (!may_mend(node, NULL, node->problem))
		return;
	if (!is_blank) {
		const char *folder;

		random_fill(unique, sizeof(unique));
		folder = xformat(ZIA_LOST_PREFIX "%s",
				 b64_encode(bytes_of(unique, sizeof(unique))));
		remedy = xformat("it is now empty, and its ciphertext is kept in %s", folder);
		if (!keep_copy(node, folder)) {
			mended(false, node, NULL, node->problem, remedy);
			return;
		}
	}
	fd = open_for_writing(node);
	mended(finish_writing(node, fd, fd >= 0 && !ftruncate(fd, 0)), node, NULL, node->problem,
	       remedy);
}

static void check_descriptor_copy(const struct node *node)
{
	const char *problem = "the copy of the KEK set in its header is damaged";
	struct bytes descriptor = node->keys[0].set->descriptor;
	const size_t start = offsetof(struct header, descriptor_len);
	uint8_t *wanted = xalloc(ZIA_HEADER_SIZE);
	ssize_t len = (ssize_t)descriptor.len + 2;
	int fd;

	wanted[0] = descriptor.len & 0xff;
	wanted[1] = descriptor.len >> 8;
	memcpy(wanted + 2, descriptor.data, descriptor.len);
	if (!memcmp((const uint8_t *)node->header + start, wanted, len) ||
	    !may_mend(node, NULL, problem))
		return;
	fd = open_for_writing(node);
	mended(finish_writing(node, fd, fd >= 0 && pwrite(fd, wanted, len, start) == len), node,
	       NULL, problem, "it is written again");
}

/* A fresh key if the parent's set is open. Otherwise it shares its parent's. */
static struct bytes keyfile_like(const struct node *parent)
{
	struct key_ref *ref = memcpy(xalloc(sizeof(*ref)), parent->keyfile.data, sizeof(*ref));
	uint8_t *key = xalloc(KEY_SIZE);

	if (parent->key_count > 1 || !parent->keys[0].is_open)
		return parent->keyfile;
	random_fill(key, KEY_SIZE);
	key_wrap(ref->wrapped, parent->keys[0].set->key, key);
	return bytes_of(ref, sizeof(*ref));
}

static void mend_keyfile(const struct node *node, struct bytes keyfile, const char *remedy)
{
	if (may_mend(node, NULL, node->problem))
		mended(entry_write_keyfile(node->fd, keyfile), node, NULL, node->problem, remedy);
}

static bool is_upgrading(const struct node *dir)
{
	return dir->keys[0].set && dir->keys[1].set &&
	       dir->keys[0].set->version < dir->keys[1].set->version;
}

static void check_directory(const struct node *node)
{
	if (node->health == HEALTH_UNWRITTEN && !node->parent)
		found(FINDING_DAMAGED, node, NULL,
		      "it has no keyfile and no files; run 'zia init'");
	else if (node->health == HEALTH_UNWRITTEN && node->parent->keyfile.data)
		mend_keyfile(node, keyfile_like(node->parent),
			     "it is empty, and now has a key of its parent's set");
	else if (node->health == HEALTH_DAMAGED && node->keyfile.data)
		mend_keyfile(node, node->keyfile, "it is restored from a file that was made there");
	else
		report_problem(node);

	if (node->key_count > 1 && (!node->parent || node->parent->key_count == 1))
		found(FINDING_NOTE, node, NULL, "its rekey is unfinished; run 'zia %s' again",
		      is_upgrading(node) ? "upgrade" : "rekey");
}

static void check_contents(const struct node *node)
{
	struct node file = *node;
	off_t size;

	if (node->keys[0].set->version < ZIA_TAGGED_VERSION) {
		check.untagged++;
		return;
	}
	if (!store_follow_redo(&file))
		return;
	if (!contents_verify(&file, NULL, NULL, &size))
		found(FINDING_DAMAGED, node, NULL, "it cannot be read: %s", strerror(errno));
	if (file.fd != node->fd)
		close(file.fd);
}

static bool tree_enter(struct node *node)
{
	check.objects++;
	if (S_ISDIR(node->st.st_mode))
		check_directory(node);
	else if (node->health == HEALTH_UNWRITTEN)
		mend_unwritten_file(node);
	else
		report_problem(node);

	if (node->header && !store_note_file(node) && node->health <= HEALTH_LOCKED) {
		if (redo_is_needed(node))
			found(FINDING_DAMAGED, node, NULL, REDO_IS_MISSING);
		else
			check_descriptor_copy(node);
	}
	if (option(OPT_CONTENTS) && node->header && node->health == HEALTH_SOUND)
		check_contents(node);
	for (size_t i = 0; i < node->key_count; i++)
		if (node->keys[i].set)
			store_note_set(node->keys[i].set);
	walk_attributes(node, NULL, NULL);
	return true;
}

static bool is_leftover(const struct node *dir, size_t index)
{
	const char *name = dir->listing.names[index];
	const char *rest = after_prefix(name, ZIA_SIDECAR_PREFIX);

	if (rest)
		return name_form(rest) == NAME_LONG && !entry_exists(dir->fd, rest) &&
		       !dir->has_nameless_child;
	rest = after_prefix(name, ZIA_GRANT_PREFIX);
	if (rest)
		return name_form(rest) == NAME_LONG && !dir->is_needed_grant[index] &&
		       !dir->has_unknown_child && dir->keys[0].is_open && dir->key_count == 1;
	return !strcmp(name, ZIA_TEMPORARY);
}

static void tree_leave(struct node *node)
{
	for (size_t i = 0; i < node->listing.count; i++) {
		const void *mark = memory_mark();
		const char *name = node->listing.names[i];

		check.has_lost |= !!after_prefix(name, ZIA_LOST_PREFIX);
		if (!check.is_mounted && is_leftover(node, i))
			remove_leftover(node, node->fd, name, name, S_IFLNK);
		memory_release(mark);
	}
	check.has_lost |= node->has_nameless_child;
	if (!node->parent)
		store_finish(node, check.is_mounted,
			     sets_have_keys() && !check.has_lost &&
			     !findings_count(FINDING_DAMAGED) && !findings_count(FINDING_SKIPPED));
	if (findings_count(FINDING_REPAIRED) && node->fd >= 0)
		restore_times(node, node->fd);
}

uint64_t check_lower(struct node *root, bool is_mounted)
{
	check.root = root;
	check.is_mounted = is_mounted;
	store_begin(root);
	walk(root, &(const struct visitor){ .enter = tree_enter, .leave = tree_leave });
	if (check.untagged)
		found(FINDING_SKIPPED, root, NULL, NO_TAGS);
	return check.objects;
}
