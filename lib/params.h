/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_PARAMS_H
#define LIB_PARAMS_H

#include <ncr/ncr.h>

/* A value stays where it is until it is replaced. A zero byte follows it. */
struct param {
	struct param *next;
	uint32_t type;
	uint32_t len;
	uint8_t data[];
};

struct ncr_params {
	struct param *first;	/* in rising order of type */
	int error;		/* the errno of the first change that failed */
};

#define params_for_each(pos, params) \
	for (const struct param *(pos) = (params)->first; (pos); (pos) = (pos)->next)

/* Fails if making or changing the set did. */
int params_check(const struct ncr_params *params);
/* ncr_params_set(), but it returns its error and leaves the set as it was. */
int params_put(struct ncr_params *params, uint32_t type, const void *data, size_t len);
/* Hands @params over through @out if all went well, and frees it otherwise. */
int params_finish(struct ncr_params *params, int error, struct ncr_params **out);
/* Reads netlink attributes, and skips unknown ones. @stream is aligned for them. */
int params_parse(const void *stream, size_t len, struct ncr_params **out);

static inline bool params_has(const struct ncr_params *params, enum ncr_attr attr)
{
	return ncr_params_get(params, attr, NULL);
}

#endif /* LIB_PARAMS_H */
