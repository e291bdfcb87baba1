/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What fsck and recover have to say, on standard output: lines, or one JSON object. */
#ifndef ZIA_LOWER_FINDINGS_H
#define ZIA_LOWER_FINDINGS_H

#include <stdnoreturn.h>

#include "node.h"

enum finding {
	FINDING_NOTE,		/* nothing is wrong */
	FINDING_REPAIRED,
	FINDING_REPAIRABLE,
	FINDING_DAMAGED,
	FINDING_SKIPPED,	/* for lack of a key or a permission */
	FINDING_FAILED,		/* a repair, or a write to the target */
	FINDING_KINDS
};

void findings_start(bool json);
/* About @node, or about its entry @entry unless that is NULL. */
__printf(4, 5) void found(enum finding kind, const struct node *node, const char *entry,
			  const char *fmt, ...);
/* Either path may be NULL. */
void found_at(enum finding kind, const char *path, const char *lower, const char *text);
uint64_t findings_count(enum finding kind);
/* Says that @objects were @verb, sums up, and exits. */
noreturn void findings_finish(const char *verb, uint64_t objects);

#endif /* ZIA_LOWER_FINDINGS_H */
