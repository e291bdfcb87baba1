/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The passes of a rekey over a mounted tree. */
#ifndef ZIA_REKEY_WALK_H
#define ZIA_REKEY_WALK_H

#include <linux/zia.h>
#include <stdbool.h>
#include <stdint.h>

struct rekey {
	struct zia_set_info old;
	struct zia_rekey_begin next;
	bool resumes;
	bool upgrades;		/* each directory moves to its own set in the newest format */

	uint64_t objects;	/* that the survey found still to do */
	uint64_t left_alone;	/* directories that have a set of their own */
	uint64_t busy;
	uint64_t failed;
	int first_error;
};

struct zia_rekey_begin upgrade_of(const struct zia_set_info *set);

/* Changes nothing. Dies if a file has a hard link that the rekey would not reach. */
void rekey_survey(struct rekey *job, int top, const char *path);
/* These go on after a failure, which they report and count. @top has begun. */
void rekey_begin_below(struct rekey *job, int top, const char *path);
void rekey_convert(struct rekey *job, int top, const char *path);

#endif /* ZIA_REKEY_WALK_H */
