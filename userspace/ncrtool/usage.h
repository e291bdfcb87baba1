/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stored key's life so far: its uses since boot, its age and its certificate's end. */
#ifndef NCRTOOL_USAGE_H
#define NCRTOOL_USAGE_H

#include "name.h"

struct usage {
	bool is_known;		/* whether the kernel has given @counts */
	struct ncr_key_usage counts;
	uint64_t created;	/* these two are zero if unknown */
	uint64_t expires;
};

/* Needs no module, and never fails. */
struct usage usage_of(const struct name *name);
/* Members of a JSON object. */
void usage_json(const struct usage *usage);
/* In Prometheus's text format. */
void usage_print_metrics(const struct name *names, size_t count);
/* Says so if some uses, of those that the kernel was asked about, belong to no key. */
void usage_note_unattributed(void);

#endif /* NCRTOOL_USAGE_H */
