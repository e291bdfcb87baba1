// SPDX-License-Identifier: GPL-2.0-or-later
#include <grp.h>
#include <pwd.h>
#include <search.h>
#include <shadow.h>
#include <sys/stat.h>

#include "etc-files.h"
#include "lookup.h"

struct line {
	const char *name, *entry;
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct line *)a)->name, ((const struct line *)b)->name);
}

/* Of two lines for one name, the first counts. */
static struct line *line_for(void **tree, const char *name, const char *entry)
{
	struct line *line = xalloc(sizeof(*line));

	*line = (struct line){ xformat("%s", name), entry };
	return *(struct line **)allocated(tsearch(line, tree, by_name));
}

static void read_passwd(FILE *file, void **tree)
{
	struct printed entry;

	for (const struct passwd *user; (user = fgetpwent(file));) {
		describe_passwd(print_begin(&entry), user);
		line_for(tree, user->pw_name, print_end(&entry));
	}
}

static void read_shadow(FILE *file, void **tree)
{
	struct printed entry;

	for (const struct spwd *shadow; (shadow = fgetspent(file));) {
		describe_shadow(print_begin(&entry), shadow);
		line_for(tree, shadow->sp_namp, print_end(&entry));
	}
}

static void read_groups(FILE *file, void **tree)
{
	for (const struct group *group; (group = fgetgrent(file));)
		line_for(tree, group->gr_name, xformat("%u", group->gr_gid));
}

static void read_members(FILE *file, void **tree)
{
	for (const struct group *group; (group = fgetgrent(file));) {
		for (char **member = group->gr_mem; *member; member++) {
			struct line *line = line_for(tree, *member, "");

			line->entry = xformat("%s%s%u", line->entry, *line->entry ? "," : "",
					      group->gr_gid);
		}
	}
}

static struct table {
	const char *path;
	void (*read)(FILE *file, void **tree);
	struct stat version;	/* of the file that @tree was made from */
	void *tree;
} tables[DB_COUNT] = {
	[DB_PASSWD] = { .path = "/etc/passwd", .read = read_passwd },
	[DB_SHADOW] = { .path = "/etc/shadow", .read = read_shadow },
	[DB_GROUP] = { .path = "/etc/group", .read = read_groups },
	[DB_INITGROUPS] = { .path = "/etc/group", .read = read_members },
};

static bool table_refresh(struct table *table)
{
	struct stat now;
	FILE *file;
	bool ok;

	if (stat(table->path, &now))
		return false;
	if (now.st_ino == table->version.st_ino &&
	    !memcmp(&now.st_ctim, &table->version.st_ctim, sizeof(now.st_ctim)))
		return true;
	file = fopen(table->path, "re");
	if (!file)
		return false;
	table->tree = NULL;
	table->read(file, &table->tree);
	ok = feof(file);
	fclose(file);
	table->version = ok ? now : (struct stat){ 0 };
	return ok;
}

const char *etc_files_ask(enum database database, const char *name)
{
	const struct line wanted = { .name = name }, **found;

	if (!table_refresh(&tables[database]))
		return NULL;
	found = tfind(&wanted, &tables[database].tree, by_name);
	return found ? (*found)->entry : "";
}
