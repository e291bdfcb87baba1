/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The key stores that this run sees. */
#ifndef COMMON_STORES_H
#define COMMON_STORES_H

#include <ncr/store.h>

/* What --store or $NCR_STORE names, or NULL. */
const char *stores_override(void);
/*
 * The stores, or the one named token that --in asks for, and then NULL.
 * New objects go to the first.
 */
struct ncr_store **stores(void);

#endif /* COMMON_STORES_H */
