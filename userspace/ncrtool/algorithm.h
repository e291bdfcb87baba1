/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Algorithms, their names on the command line, and the options that each takes. */
#ifndef NCRTOOL_ALGORITHM_H
#define NCRTOOL_ALGORITHM_H

#include "options.h"
#include "type.h"

enum job {
	JOB_NONE,
	JOB_SIGN,
	JOB_CRYPT,
	JOB_DERIVE,
	JOB_WRAP,
	JOB_ENCAPSULATE,
	JOB_DECAPSULATE,
};

struct algorithm {
	const char *name;
	enum job job;
	enum ncr_algorithm id;
	enum ncr_type family;
	bool is_default;	/* for that job and family of keys */
	uint64_t options;
	uint64_t required;
};

/* The one that --algorithm names, or else the default for the key @label, which @info describes. */
const struct algorithm *algorithm_choose(enum job job, const struct ncr_params *info,
					 const char *label);
/* A new set with the algorithm and its attributes, from the options and the key's @info. */
struct ncr_params *algorithm_params(const struct algorithm *algorithm,
				    const struct ncr_params *info);
/* The names of a job's algorithms for a family of keys, or for all if that is zero. */
const char *algorithm_names(enum job job, enum ncr_type family);
/* Every option that one of them takes. */
uint64_t algorithm_options(enum job job);

#endif /* NCRTOOL_ALGORITHM_H */
