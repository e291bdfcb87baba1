/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key stores of this machine, and the named tokens in them. */
#ifndef NCRTOOL_INVENTORY_H
#define NCRTOOL_INVENTORY_H

#include <ncr/named.h>
#include <stdbool.h>

struct holding {
	struct holding *next;
	struct ncr_store *store;
	struct ncr_store *parent;	/* NULL unless it is a named token */
	struct ncr_named named;		/* then its description */
};

/*
 * The stores that this run sees, each before its tokens. With @everyones, also those in every home
 * and in the machine's list. Damaged tokens are reported, and counted in @damaged.
 */
struct holding *inventory(bool everyones, size_t *damaged);

#endif /* NCRTOOL_INVENTORY_H */
