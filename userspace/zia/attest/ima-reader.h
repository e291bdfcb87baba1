/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the kernel's growing measurement list, each entry once. Failures are negative errnos. */
#ifndef ATTEST_IMA_READER_H
#define ATTEST_IMA_READER_H

#include <sys/types.h>

#include "ima.h"

/* What a request has room for, after its header. */
#define IMA_BATCH_MAX (ATTEST_REQUEST_MAX - 6)

struct ima_reader {
	int fd;
	uint32_t index;		/* of the entry at @start */
	size_t start, end;
	uint8_t buffer[IMA_BATCH_MAX];
};

int ima_reader_open(struct ima_reader *reader, const char *path);
void ima_reader_close(struct ima_reader *reader);
/*
 * Gives whole entries from number @first on, valid until the next call; none at the list's end.
 * -ERANGE: the list is shorter than @first. -EBADMSG: an entry is too long.
 */
int ima_reader_batch(struct ima_reader *reader, uint32_t first, struct bytes *batch);

#endif /* ATTEST_IMA_READER_H */
