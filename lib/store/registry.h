/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The machine's list of key stores, which root checks before retiring a master key. */
#ifndef LIB_STORE_REGISTRY_H
#define LIB_STORE_REGISTRY_H

#define NCR_STATE_DIR		"/var/lib/ncr"
#define NCR_REGISTRY		NCR_STATE_DIR "/registry"
/* A symbolic link to each store, which belongs to whoever wrote to the store. */
#define NCR_REGISTRY_STORES	NCR_REGISTRY "/stores"

struct ncr_store;

/* A process in a sandbox may be unable to, and can keep keys all the same. */
void registry_add(const struct ncr_store *store);

#endif /* LIB_STORE_REGISTRY_H */
