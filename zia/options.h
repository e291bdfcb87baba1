/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ZIA_OPTIONS_H
#define _ZIA_OPTIONS_H

#include <linux/fs_context.h>
#include <linux/fs_parser.h>
#include <linux/zia.h>
#include <ncr/directory.h>

/* Gives @err, with the cause in the context's log. */
#define zia_refuse(fc, err, ...)	({ errorfc(fc, __VA_ARGS__); err; })
#define ZIA_NEEDS_KEY			"the volume needs its local key; use 'zia mount'"

struct zia_options {
	struct ncr_key *keks[ZIA_MAX_LOCAL_KEYS];	/* the mount takes them over */
	struct file *pin;				/* may be NULL */
	bool has_ttl, has_set;
	unsigned int ttl;
	u8 set[NCR_SET_ID_SIZE];
};

extern const struct fs_parameter_spec zia_parameters[];

int zia_options_parse(struct fs_context *fc, struct fs_parameter *parameter);
void zia_options_free(struct fs_context *fc);
void zia_keks_put(struct ncr_key *keks[ZIA_MAX_LOCAL_KEYS]);

#endif /* _ZIA_OPTIONS_H */
