/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Entries of the kernel's binary measurement list. */
#ifndef ATTEST_IMA_H
#define ATTEST_IMA_H

#include "message.h"

#define IMA_LOG_PATH	"/sys/kernel/security/ima/binary_runtime_measurements"

struct ima_entry {
	uint32_t pcr;
	bool violation;		/* then the PCR does not cover @data */
	struct bytes data;
};

/* What an entry's data says. */
struct ima_file {
	const uint8_t *digest;
	struct bytes path;	/* without zero bytes */
};

void get_ima_entry(struct reader *in, struct ima_entry *entry);
/* False unless it starts with a SHA-256 digest and a name, as ima-ng, ima-sig and ima-buf do. */
bool ima_entry_file(const struct ima_entry *entry, struct ima_file *file);
/* Whether a file's digest means that the kernel could not tell what it held. */
bool ima_is_unsure(const uint8_t digest[DIGEST_SIZE]);
/* Whether it is the entry that the kernel makes first, which names no file. */
bool ima_is_boot_aggregate(const struct ima_file *file);
void ima_extend(uint8_t pcr[DIGEST_SIZE], const struct ima_entry *entry);

#endif /* ATTEST_IMA_H */
