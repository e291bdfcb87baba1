/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A token's copy of a host's IMA log, with the PCR that it leads to. All zeros is an empty one. */
#ifndef ATTEST_REPLAY_H
#define ATTEST_REPLAY_H

#include "criteria.h"
#include "ima.h"

#define REPLAY_MAX_FILES	1000000
#define REPLAY_MAX_PATHS	(128 << 20)	/* bytes in all */

struct measured {
	uint32_t index;		/* in the log */
	uint8_t digest[DIGEST_SIZE];
	char *path;
};

/* How the first @judged files compare with the criteria. */
struct findings {
	size_t judged;
	uint32_t unapproved, unsure;
	const char *first_unapproved, *first_unsure;
	/* For each required file, how many entries it takes to include it, or 0. */
	uint32_t required_at[CRITERIA_MAX_REQUIRED];
};

struct replay {
	uint32_t entries;
	uint8_t pcr[DIGEST_SIZE];
	/* The kernel lists an entry before it extends the PCR, so a quote can be one behind. */
	uint8_t previous_pcr[DIGEST_SIZE];

	struct measured *files;
	size_t count, room, path_bytes;
	struct findings findings;	/* zero it when the criteria change */
};

void replay_clear(struct replay *replay);
/* VERDICT_CONTINUE, or why nothing was added. */
enum verdict replay_add(struct replay *replay, const struct ima_entry *entry);
/* Brings the findings up to date. */
void replay_judge(struct replay *replay, const struct criteria *criteria);
/* What the first @entries lack, to show that IMA is measuring; or NULL. After replay_judge(). */
const char *replay_lacks(const struct replay *replay, const struct criteria *criteria,
			 uint32_t entries);
/* Adds to @out those of the first @entries that @criteria do not approve. */
void replay_list_unapproved(const struct replay *replay, const struct criteria *criteria,
			    uint32_t entries, struct criteria *out);

#endif /* ATTEST_REPLAY_H */
