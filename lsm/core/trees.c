// SPDX-License-Identifier: GPL-2.0-only

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/slab.h>

#include "policy/policy.h"
#include "trees.h"

struct tree {
	struct tree *next;
	int access;
	char *top, *rest;	/* the user may own what is below @top, so no link counts there */
	struct file *file;	/* NULL if there is none; unlike a path, it can be put anywhere */
};

/* Unchanging once they are open. */
struct netauth_trees {
	refcount_t ref;
	kuid_t account;
	struct tree *first;
};

static const int access_of[] = {
	[NETAUTH_RECORD_READ] = MAY_READ,
	[NETAUTH_RECORD_EXECUTE] = MAY_READ | MAY_EXEC,
	[NETAUTH_RECORD_WRITE] = MAY_READ | MAY_WRITE,
};

atomic_t netauth_trees_count;

/* With @record NULL, the first. NULL after the last, and at one that is malformed. */
static const struct netauth_record *next_record(const struct netauth_ruleset *policy,
						const struct netauth_record *record)
{
	size_t size = policy->head.annex.count, at = NETAUTH_ANNEX_START;

	if (record)
		at = (void *)record->text - policy->annex + ALIGN(record->size, sizeof(u32));
	if (at + sizeof(*record) > size)
		return NULL;
	record = policy->annex + at;
	if (!record->size || record->size > size - at - sizeof(*record))
		return NULL;
	return record->text[record->size - 1] ? NULL : record;
}

/* "NAME:HOME:SHELL", or NULL. */
static const char *find_entry(const struct netauth_ruleset *policy, kuid_t account)
{
	const struct netauth_record *record = NULL;

	while ((record = next_record(policy, record)))
		if (record->kind == NETAUTH_RECORD_ACCOUNT && record->number == __kuid_val(account))
			return strchr(record->text, ':') ? record->text : NULL;
	return NULL;
}

static int add_tree(struct netauth_trees *trees, int access, const char *path, const char *entry)
{
	const char *mark = strstr(path, "%u"), *part = mark;
	const gfp_t gfp = GFP_KERNEL_ACCOUNT;
	struct tree *tree;

	if (*path == '~' ? !entry : *path != '/' || (mark && !entry))
		return 0;
	tree = kzalloc(sizeof(*tree), gfp);
	if (!tree)
		return -ENOMEM;
	tree->access = access;
	tree->next = trees->first;
	trees->first = tree;
	if (*path == '~') {
		const char *home = strchr(entry, ':') + 1;

		tree->top = kstrndup(home, strcspn(home, ":"), gfp);
		tree->rest = kasprintf(gfp, ".%s", path + 1);
	} else if (mark) {
		while (part[-1] != '/')
			part--;
		tree->top = kstrndup(path, part - path, gfp);
		tree->rest = kasprintf(gfp, "%.*s%.*s%s", (int)(mark - part), part,
				       (int)strcspn(entry, ":"), entry, mark + 2);
	} else {
		tree->top = kstrdup(path, gfp);
		return tree->top ? 0 : -ENOMEM;
	}
	return tree->top && tree->rest ? 0 : -ENOMEM;
}

struct netauth_trees *netauth_trees_new(const struct netauth_ruleset *policy, u16 port,
					kuid_t account)
{
	const struct netauth_record *record = NULL;
	struct netauth_trees *trees;
	const char *entry;
	int err = 0;

	if (!(netauth_policy_service(policy, port)->flags & NETAUTH_SERVICE_CONFINED))
		return NULL;
	trees = kzalloc(sizeof(*trees), GFP_KERNEL_ACCOUNT);
	if (!trees)
		return ERR_PTR(-ENOMEM);
	refcount_set(&trees->ref, 1);
	trees->account = account;
	atomic_inc(&netauth_trees_count);

	entry = find_entry(policy, account);
	while (!err && (record = next_record(policy, record)))
		if (record->number == port && record->kind < ARRAY_SIZE(access_of) &&
		    access_of[record->kind])
			err = add_tree(trees, access_of[record->kind], record->text, entry);
	if (!err)
		return trees;
	netauth_trees_put(trees);
	return ERR_PTR(err);
}

static int open_tree(struct tree *tree)
{
	struct path top, path;
	struct file *file;
	int err = *tree->top == '/' ? kern_path(tree->top, LOOKUP_FOLLOW, &path) : -ENOENT;

	if (!err && tree->rest) {
		top = path;
		err = vfs_path_lookup(top.dentry, top.mnt, tree->rest,
				      LOOKUP_FOLLOW | LOOKUP_NO_SYMLINKS, &path);
		path_put(&top);
	}
	if (err)
		return err;
	file = dentry_open(&path, O_PATH, current_cred());
	path_put(&path);
	if (!IS_ERR(file))
		tree->file = file;
	return PTR_ERR_OR_ZERO(file);
}

int netauth_trees_open(struct netauth_trees *trees)
{
	for (struct tree *tree = trees->first; tree; tree = tree->next) {
		int err = open_tree(tree);

		/* The user has changed, so the call cannot start again. */
		if (err <= -ERESTARTSYS)
			return -EINTR;
		/* A tree that this user lacks, or cannot reach, grants nothing. */
		if (err && err != -ENOENT && err != -ENOTDIR && err != -EACCES && err != -ELOOP)
			return err;
	}
	return 0;
}

struct netauth_trees *netauth_trees_get(struct netauth_trees *trees)
{
	if (trees)
		refcount_inc(&trees->ref);
	return trees;
}

void netauth_trees_put(struct netauth_trees *trees)
{
	if (!trees || !refcount_dec_and_test(&trees->ref))
		return;
	for (struct tree *tree = trees->first, *next; tree; tree = next) {
		next = tree->next;
		if (tree->file)
			fput(tree->file);
		kfree(tree->top);
		kfree(tree->rest);
		kfree(tree);
	}
	kfree(trees);
	atomic_dec(&netauth_trees_count);
}

bool netauth_trees_allow(const struct netauth_trees *trees, const struct path *path, int access)
{
	/* A stacked file system opens its lower files as its mounter. */
	if (!trees || !uid_eq(current_uid(), trees->account))
		return true;
	/* Pipes and the like, which /proc opens again. */
	if (path->mnt->mnt_flags & MNT_INTERNAL)
		return true;
	for (const struct tree *tree = trees->first; tree && access; tree = tree->next)
		if (tree->file && tree->access & access &&
		    (file_inode(tree->file) == d_inode(path->dentry) ||
		     path_is_under(path, &tree->file->f_path)))
			access &= ~tree->access;
	return !access;
}
