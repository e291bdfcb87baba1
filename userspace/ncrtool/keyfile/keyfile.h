/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads keys and certificates from files as people have them. Nothing in this folder touches
 * a file, a terminal or the kernel, and nothing in it ends the process.
 */
#ifndef NCRTOOL_KEYFILE_H
#define NCRTOOL_KEYFILE_H

#include <ncr/ncr.h>

#include "common/bytes.h"

#define KEYFILE_MAX_SIZE	(1 << 20)
#define KEYFILE_MAX_KEYS	32
#define KEYFILE_MAX_CERTS	32

struct keyfile_key {
	struct ncr_params *key;
	const char *alias;			/* or NULL */
};

struct keyfile {
	struct ncr_params *private_key;		/* the first of @keys, or NULL */
	struct keyfile_key keys[KEYFILE_MAX_KEYS];	/* only PKCS#12 has several */
	size_t key_count;
	struct ncr_params *public_key;		/* the first that stands alone, or NULL */
	size_t public_count;
	struct bytes certs[KEYFILE_MAX_CERTS];	/* DER, in the file's order, each once */
	size_t cert_count;
	bool has_more;				/* a PKCS#12 bag of secrets was skipped */
	char error[256];			/* follows the file's name in a sentence */
	struct pool pool;
};

/*
 * Fills a zeroed @file, which then holds at least one key or certificate. @password is empty
 * if none is known. Fails with -EKEYREJECTED if another password is needed, and otherwise with
 * -EBADMSG, -ENOPKG, -E2BIG or -ENOMEM. Either way, keyfile_wipe() makes it zeroed again.
 */
int keyfile_parse(struct keyfile *file, struct bytes data, const char *password);
void keyfile_wipe(struct keyfile *file);

#endif /* NCRTOOL_KEYFILE_H */
