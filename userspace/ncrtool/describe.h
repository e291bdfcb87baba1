/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says what a name stands for. */
#ifndef NCRTOOL_DESCRIBE_H
#define NCRTOOL_DESCRIBE_H

#include "name.h"

const char *describe_uri(const struct name *name);
/* The label of its PKCS#11 token. The first gives NULL unless that is a named one. */
const char *describe_named_token(const struct name *name);
const char *describe_token(const struct name *name);
const char *describe_store(const struct name *name);
/* One JSON object, alone or in an array. */
void describe_json(const struct name *name);
/* With --json, describes what was just stored as @label. */
void describe_new(const char *label, enum option id_option);

/* What the store says of its key; NULL for a certificate. */
const struct ncr_params *describe_info(const struct name *name);
/* Its type, or "certificate". */
const char *describe_type(const struct name *name);
/* "generated", "imported" and so on; NULL for a certificate. */
const char *describe_origin(const struct name *name);
/* The label as it is stored, which may hold zero bytes. */
struct bytes describe_label(const struct name *name);

#endif /* NCRTOOL_DESCRIBE_H */
