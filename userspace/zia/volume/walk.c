// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "findings.h"
#include "walk.h"

void report_problem(const struct node *node)
{
	if (node->health > HEALTH_LOCKED)
		found(node->health == HEALTH_UNREADABLE ? FINDING_SKIPPED : FINDING_DAMAGED, node,
		      NULL, "%s", node->problem);
}

/* Whether the name is one that the format keeps for itself. */
static bool is_hidden(const struct node *dir, const char *name)
{
	if (!dir->parent && (!strcmp(name, ZIA_STORE) || !strcmp(name, LOST_AND_FOUND)))
		return true;
	if (dir->parent && !dir->parent->parent && !strcmp(dir->lower, ZIA_STORE))
		return entry_is_of_store(name);
	return entry_is_hidden(name);
}

static bool all_keys_open(const struct node *dir)
{
	return dir->keyfile.data && dir->keys[0].is_open && dir->keys[dir->key_count - 1].is_open;
}

static const char *why_nameless(const struct node *node, struct bytes ciphertext)
{
	if (name_form(node->lower) == NAME_FOREIGN || node->parent->is_foreign)
		return "it has been renamed or moved in the lower tree, and has lost its name";
	return ciphertext.data ? "its name does not decrypt" :
	       "the sidecar with the rest of its name is missing or damaged";
}

/* False if it turns out to be foreign. What is under a key of ours is ours, whatever its name. */
static bool find_name(struct node *node)
{
	struct bytes ciphertext = { 0 };
	struct node *dir = node->parent;

	if (name_form(node->lower) != NAME_FOREIGN && !dir->is_foreign)
		ciphertext = name_ciphertext(node->dir, node->lower);
	for (size_t i = dir->key_count; i-- && !node->name;)
		node->name = name_decrypt(&dir->keys[i], ciphertext);
	if (node->name || (ciphertext.data && !all_keys_open(dir)))
		return true;
	if (!node->keys[0].set)
		return false;
	dir->has_nameless_child = true;
	if (!after_prefix(node->lower, ZIA_LOST_PREFIX))
		found(FINDING_DAMAGED, node, NULL, "%s", why_nameless(node, ciphertext));
	return true;
}

/* Without the keys, any grant may be the right one. */
static bool has_grant(const struct node *node)
{
	const struct node *dir = node->parent;
	const char *wanted[2] = { "", "" };
	bool is_known = node->name && all_keys_open(dir), granted = false;

	for (size_t i = 0; is_known && i < dir->key_count; i++)
		wanted[i] = grant_name(&dir->keys[i], node->keys[0].set, node->name);
	/* Grants sort near the start. */
	for (size_t i = 0; i < dir->listing.count && *dir->listing.names[i] <= '.'; i++) {
		const char *name = dir->listing.names[i];

		if (is_known ? !strcmp(name, wanted[0]) || !strcmp(name, wanted[1]) :
			       !!after_prefix(name, ZIA_GRANT_PREFIX))
			granted = dir->is_needed_grant[i] = true;
	}
	return granted;
}

static void check_set(struct node *node)
{
	const struct set *set = node->keys[0].set;
	struct node *dir = node->parent;
	bool is_directory = S_ISDIR(node->st.st_mode);

	if (is_directory && (!node->name || !node->keyfile.data) &&
	    node->health != HEALTH_UNWRITTEN)
		dir->has_unknown_child = true;
	if (!set || !dir->keyfile.data || after_prefix(node->lower, ZIA_LOST_PREFIX))
		return;
	/* A grant under a directory's old set is needed again once that has been rekeyed. */
	if (set == dir->keys[0].set && dir->key_count == 1)
		return;
	if (is_directory && has_grant(node) && set->version >= dir->keys[0].set->version)
		return;
	if (set == dir->keys[0].set || set == dir->keys[dir->key_count - 1].set)
		return;
	node->is_unexpected = true;
	found(FINDING_DAMAGED, node, NULL,
	      "its directory does not expect its KEK set; someone may have planted it");
}

static void visit_foreign(struct node *node, const struct visitor *visitor)
{
	struct node *dir = node->parent;

	if (!dir->is_foreign && !is_hidden(dir, node->lower) &&
	    !after_prefix(node->lower, ZIA_LOST_PREFIX))
		found(FINDING_NOTE, dir, node->lower,
		      "it is no part of the volume, and is not encrypted");
	if (!S_ISDIR(node->st.st_mode))
		return;
	/* Objects may have been moved into it. */
	node->is_foreign = true;
	if (visitor->searches && node->listing.names)
		walk(node, visitor);
	else if (!is_hidden(dir, node->lower))
		dir->has_nameless_child = true;
}

/* False if there is nothing to visit. */
static bool look_at(struct node *node, const struct visitor *visitor)
{
	bool is_reserved = is_hidden(node->parent, node->lower);

	if (after_prefix(node->lower, ZIA_LOST_PREFIX)) {
		found(FINDING_NOTE, node->parent, node->lower,
		      "it keeps what could not be read, until you delete it");
		is_reserved = true;
	}
	if (is_reserved && !visitor->searches)
		return false;
	if (!fstatat(node->dir, node->lower, &node->st, AT_SYMLINK_NOFOLLOW))
		return !is_reserved || S_ISDIR(node->st.st_mode) ||
		       (S_ISREG(node->st.st_mode) && !entry_is_of_store(node->lower));
	if (errno != ENOENT && !is_reserved)
		found(errno == EACCES ? FINDING_SKIPPED : FINDING_DAMAGED, node, NULL,
		      "it cannot be read: %s", strerror(errno));
	return false;
}

static void visit_entry(struct node *dir, const char *name, const struct visitor *visitor)
{
	struct node *node = xalloc(sizeof(*node));

	*node = (struct node){ dir, dir->depth + 1, dir->fd, name, .fd = -1, .copy = -1 };
	if (!look_at(node, visitor))
		return;
	node_examine(node);
	if (find_name(node)) {
		check_set(node);
		walk(node, visitor);
	} else {
		visit_foreign(node, visitor);
	}
	if (node->fd >= 0)
		close(node->fd);
}

void walk(struct node *node, const struct visitor *visitor)
{
	if (node->health == HEALTH_LOCKED && sets_have_keys() &&
	    (!node->parent || node->parent->health != HEALTH_LOCKED))
		found(FINDING_SKIPPED, node, NULL,
		      "no key that was given opens its KEK set; give %s",
		      node->keys[node->keys[0].is_open].set->is_local ?
		      "its local key's file with --backups" : "its domain's escrow with --escrow");
	progress_add(1, 0);
	if (!visitor->enter(node) || !S_ISDIR(node->st.st_mode))
		return;
	for_each_name(name, node->listing) {
		const void *mark = memory_mark();

		visit_entry(node, *name, visitor);
		memory_release(mark);
	}
	visitor->leave(node);
}

void walk_allow_depth(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct node *walk_open(const char *path)
{
	struct node *top = xalloc(sizeof(*top));
	char *real = xalloc(PATH_MAX);

	walk_allow_depth();
	*top = (struct node){ .lower = ".", .fd = -1, .copy = -1 };
	if (!realpath(path, real) || stat(real, &top->st))
		die_errno("cannot open '%s'", path);
	if (!S_ISDIR(top->st.st_mode))
		top->lower = strrchr(real, '/') + 1;
	top->dir = open(S_ISDIR(top->st.st_mode) ? real : directory_of(real),
			O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (top->dir < 0 || faccessat(top->dir, top->lower, R_OK, AT_EACCESS))
		die_errno("cannot open '%s'", path);
	return top;
}

static bool looks_like_ours(const struct node *top)
{
	if (!S_ISDIR(top->st.st_mode))
		return top->keys[0].set;
	return entry_exists(top->dir, ZIA_KEYFILE) || entry_exists(top->dir, ZIA_STORE) ||
	       node_has_objects(top);
}

void walk_examine_top(struct node *top, const char *path)
{
	int fd = entry_open_file(top->dir, top->lower);
	struct bytes keyfile;

	if (fd >= 0) {
		sets_learn_from(fd);
		close(fd);
	} else if (S_ISDIR(top->st.st_mode)) {
		keyfile = b64_decode(entry_read_link(top->dir, ZIA_KEYFILE) ?: "");
		if (keyfile.len >= sizeof(struct key_ref) && *keyfile.data > ZIA_FORMAT_NEWEST)
			die(STATUS_BAD_INPUT, "'%s' has the format version %d; use a newer zia",
			    path, *keyfile.data);
		sets_load(top->dir);
	}
	node_examine(top);
	if (!looks_like_ours(top))
		die(STATUS_BAD_INPUT, "'%s' is not a lower tree, nor a sound part of one", path);
}

static bool is_encrypted(const char *name)
{
	return after_prefix(name, "user.") || after_prefix(name, "trusted.");
}

/* The others are the lower file system's own. XFS shows root each ACL a second time. */
static bool is_kept(const char *name)
{
	if (after_prefix(name, "trusted.SGI_ACL_"))
		return false;
	return is_encrypted(name) || after_prefix(name, "security.") ||
	       after_prefix(name, "system.posix_acl_");
}

void walk_raw_attributes(const struct node *node, attribute_fn *visit, void *arg)
{
	static char names[XATTR_LIST_MAX];
	static uint8_t value[XATTR_SIZE_MAX];
	ssize_t len = fchdir(node->dir) ? -1 : llistxattr(node->lower, names, sizeof(names));

	if (len < 0 && errno != EOPNOTSUPP && errno != ENOENT)
		found(FINDING_SKIPPED, node, NULL, "its attributes cannot be listed: %s",
		      strerror(errno));
	for (const char *name = names; name < names + len; name += strlen(name) + 1) {
		ssize_t size;

		if (!is_kept(name))
			continue;
		size = fchdir(node->dir) ? -1 : lgetxattr(node->lower, name, value, sizeof(value));
		if (size >= 0)
			visit(arg, name, bytes_of(value, size));
		else
			found(errno == EACCES ? FINDING_SKIPPED : FINDING_DAMAGED, node, NULL,
			      "its attribute %s cannot be read: %s", name, strerror(errno));
	}
}

struct decryption {
	const struct node *node;
	attribute_fn *visit;
	void *arg;
};

static void decrypt_attribute(void *arg, const char *name, struct bytes value)
{
	const struct decryption *job = arg;
	const struct node *node = job->node;
	enum health health = HEALTH_SOUND;

	if (is_encrypted(name))
		health = envelope_open(value, ZIA_LABEL_XATTR, bytes_of_string(name),
				       xalloc(sizeof(struct dirkey)), &value);
	if (health == HEALTH_DAMAGED)
		found(FINDING_DAMAGED, node, NULL, "its attribute %s is damaged", name);
	else if (health == HEALTH_LOCKED && sets_have_keys() && node->health != HEALTH_LOCKED &&
		 node->name)
		found(FINDING_SKIPPED, node, NULL, "no key that was given opens its attribute %s",
		      name);
	if (health == HEALTH_SOUND && job->visit)
		job->visit(job->arg, name, value);
}

void walk_attributes(const struct node *node, attribute_fn *visit, void *arg)
{
	walk_raw_attributes(node, decrypt_attribute, &(struct decryption){ node, visit, arg });
}
