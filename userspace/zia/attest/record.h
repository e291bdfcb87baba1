/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A token's files about one host, in a folder of their own. The token and its owner's commands
 * both use them, and each is replaced whole. Failures are negative errnos. These functions
 * use xalloc(), so a daemon calls memory_release() after them.
 */
#ifndef ATTEST_RECORD_H
#define ATTEST_RECORD_H

#include "criteria.h"
#include "keys.h"

#define RECORD_FOLDER		"attest"

/* The owner writes these, and the token writes the last one for the authority. */
#define RECORD_ENROLLED		"enrolled"
#define RECORD_SHOWN		"shown"
#define RECORD_CRITERIA		"criteria"
/* The token writes these. They grant nothing. */
#define RECORD_NAME		"name"
#define RECORD_CANDIDATE	"candidate"
#define RECORD_OBSERVED		"observed"
#define RECORD_PROPOSED		"proposed"

int record_make_folder(const char *folder);
/* The file belongs to the folder's owner, even if root writes it. */
int record_write(const char *folder, const char *name, struct bytes data);
/* A file that is not there is no error. */
int record_remove(const char *folder, const char *name);
/* Leaves only the name. */
int record_forget(const char *folder);

/* -EBADMSG: it is damaged, or of another version. */
int record_read_keys(const char *folder, const char *name, struct tpm_keys *keys);
int record_write_keys(const char *folder, const char *name, const struct tpm_keys *keys);

/* A missing file gives empty criteria. */
bool record_read_criteria(const char *folder, const char *name, struct criteria *criteria,
			  char error[CRITERIA_ERROR_SIZE]);
int record_write_criteria(const char *folder, const char *name, const struct criteria *criteria);

/* What tells a file from an earlier one of its name. All zeros for a missing one. */
struct record_stamp {
	uint64_t inode, size, seconds, nanoseconds;
};

/* Updates @stamp, and says whether it was different. */
bool record_changed(const char *folder, const char *name, struct record_stamp *stamp);

#endif /* ATTEST_RECORD_H */
