/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The default format of encrypted files: chunks that are authenticated one by one, so that a
 * file of any size opens in constant memory. Documentation/formats.md has the layout.
 */
#ifndef NCRTOOL_ENVELOPE_H
#define NCRTOOL_ENVELOPE_H

#include <ncr/ncr.h>

#include "common/input.h"

#define AEAD_TAG_SIZE		16
#define ENVELOPE_NONCE_SIZE	12

/* Each writes to standard output. @algorithm is an AEAD, and @label names @key. */
void envelope_seal(struct input input, int key, enum ncr_algorithm algorithm, const char *label);
void envelope_open(struct input input, int key, enum ncr_algorithm algorithm, const char *label);

#endif /* NCRTOOL_ENVELOPE_H */
