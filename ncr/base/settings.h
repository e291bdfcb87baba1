/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_SETTINGS_H
#define _NCR_SETTINGS_H

#include <linux/types.h>

/* Module parameters. The administrator may change them at any time: use READ_ONCE(). */
struct ncr_settings {
	unsigned int max_keys;
	unsigned int max_sessions;
	unsigned int max_input;
	unsigned int max_buffered;
	unsigned int token_second_ms;
	bool legacy;
	bool separate_uses;
	bool one_way_ciphers;
};

extern struct ncr_settings ncr_settings;

struct ncr_request;

/* Refuses the legacy algorithm @name, unless those are on. */
int ncr_settings_check_legacy(struct ncr_request *req, const char *name);

#endif /* _NCR_SETTINGS_H */
