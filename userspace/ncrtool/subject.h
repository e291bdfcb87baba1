/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names in a certificate, from --subject and --san as people type them. */
#ifndef NCRTOOL_SUBJECT_H
#define NCRTOOL_SUBJECT_H

#include <gnutls/gnutls.h>

#include "common/bytes.h"

#define MAX_SUBJECT_PARTS	32
#define MAX_ALT_NAMES		1000

struct subject {
	struct subject_part {
		const char *oid;
		const char *value;
	} parts[MAX_SUBJECT_PARTS];
	size_t part_count;

	struct alt_name {
		gnutls_x509_subject_alt_name_t type;
		const char *text;
		struct bytes value;
	} alt_names[MAX_ALT_NAMES];
	size_t alt_count;
};

/* Each option stands in for the other, as far as it can. */
const struct subject *subject_from_options(void);

#endif /* NCRTOOL_SUBJECT_H */
