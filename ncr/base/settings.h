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

#endif /* _NCR_SETTINGS_H */
