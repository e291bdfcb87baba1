/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moving a home directory into a volume, and out again. All these die when they fail. */
#ifndef ZIA_HOME_H
#define ZIA_HOME_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* move.c: the steps, and where each leaves the trees. */
struct home {
	const char *user;
	uid_t uid;
	const char *path;	/* a real one */
};

void home_move_in(const struct home *home);
void home_move_out(const struct home *home);

/* kept.c: the trees that finished moves have left. Their folders begin with @prefix. */
#define MOVE_OLD	"old"
#define MOVE_STAMP	"stamp"

/* Renames the @work folder of a move that is finished. */
void kept_add(const char *work, const char *prefix);
/* Offers to remove each. @what describes them. */
void kept_offer_removal(const char *prefix, const char *what);
void folder_remove(const char *path);

/*
 * copy.c. The two trees are seen through mounts that follow no symlink, in a private mount name
 * space. That lasts from views_open() to namespace_leave().
 */
#define VIEWS		"/run/zia-home"
#define VIEW_SOURCE	"/run/zia-home/source/"
#define VIEW_COPY	"/run/zia-home/copy/"

int views_open(void);
/* Shows a directory, or with @is_lower its volume, in place of whatever @view showed before. */
void view_show(const char *view, const char *path, bool is_lower);
void view_sync(const char *view);
/* Makes the copy like the source. With @by_contents, equal sizes and times are not enough. */
void views_copy(bool by_contents);
/* Reads both whole. Returns the first difference, or NULL. */
const char *views_compare(void);

/* survey.c */
struct usage {
	uint64_t objects;
	uint64_t bytes;
};

/* What the tree takes now, or with @encrypted what it would take in a volume. */
struct usage survey_usage(const char *path, bool encrypted);
/* The flags of chattr(1). */
void survey_copy_flags(const char *from, const char *to);
void survey_clear_flags(const char *path);
/* An object below @path that has changed since the file @stamp was made, or NULL. */
const char *survey_changed_since(const char *path, const char *stamp);

/* writers.c */
void expect_no_writers(const char *path);

/* setup.c */
/* Dies if something is mounted below @path, or if fstab has a lower tree there. */
void expect_nothing_nested(const char *path);
/* Each may be repeated. The first returns the mount's options. */
const char *setup_add_mount(const char *lower, const char *path);
void setup_remove_mount(const char *path);
void setup_user_units(void);

#endif /* ZIA_HOME_H */
