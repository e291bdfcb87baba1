/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who may use a key, and for what. */
#ifndef NCRTOOL_POLICY_H
#define NCRTOOL_POLICY_H

#include "key-limits.h"
#include "type.h"

#define POLICY_OPTIONS	(OPT(USAGE) | OPT(OWNER) | OPT(GROUP) | OPT(EXPORTABLE) | \
			 OPT(WRAPPABLE) | OPT(HASHABLE) | OPT(WRAPPING) | OPT(TOKEN) | \
			 LIMIT_OPTIONS)

#define USAGE_FLAGS	(NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT | NCR_KEY_SIGN | NCR_KEY_VERIFY | \
			 NCR_KEY_DERIVE | NCR_KEY_WRAP | NCR_KEY_UNWRAP | \
			 NCR_KEY_ENCAPSULATE | NCR_KEY_DECAPSULATE)

/* These add to @params what the options ask for. First the purpose, gate, holders and limits. */
void policy_set_holder(struct ncr_params *params);
/* Then the flags of a new key of @type, or of its public half alone. @usage is the default. */
void policy_set_flags(struct ncr_params *params, const struct key_type *type, uint32_t usage,
		      bool public_only);

/*
 * Returns @result of a call on the kernel's @key, unless that was refused for lack of @flag.
 * The kernel is always asked first, so that it can log the refusal.
 */
ssize_t policy_explain(ssize_t result, int key, const char *label, uint32_t flag);

/* The names of @flags, and then NULL. */
const char **flag_names(uint32_t flags);
/* The same, joined by commas. */
const char *flag_list(uint32_t flags);

#endif /* NCRTOOL_POLICY_H */
