/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OpenSSH's key types, and the order of their components. */
#ifndef NCRTOOL_KEYFILE_SSH_TYPES_H
#define NCRTOOL_KEYFILE_SSH_TYPES_H

#include <ncr/ncr.h>

#include "common/bytes.h"

struct ssh_type {
	const char *name;
	const char *curve;		/* comes before the components, unless NULL */
	enum ncr_type id;
	bool has_numbers;		/* in its public key, and not strings of bytes */
	enum ncr_attr public[5];	/* each list ends with a zero */
	enum ncr_attr private[7];
};

/* NULL if there is none. */
const struct ssh_type *ssh_type_by_id(enum ncr_type id);
const struct ssh_type *ssh_type_by_name(struct bytes name);

#endif /* NCRTOOL_KEYFILE_SSH_TYPES_H */
