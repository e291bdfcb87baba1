/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks a file of version 2 against its tags. It shares no code with the module. */
#ifndef ZIA_LOWER_VERIFY_H
#define ZIA_LOWER_VERIFY_H

#include "node.h"

/* Gets each block of ciphertext that is good and no hole, in order. False stops the walk. */
typedef bool block_fn(void *arg, uint64_t index, uint8_t *data, size_t len);

/*
 * Reports each damaged range, and gives the file's size. @take may be NULL. The node is sound, and
 * its descriptor may be that of its redo file.
 */
bool contents_verify(const struct node *node, block_fn *take, void *arg, off_t *size);

#endif /* ZIA_LOWER_VERIFY_H */
