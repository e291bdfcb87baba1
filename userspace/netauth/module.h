/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What netauth.ko says of this network namespace, and the files that belong to it. */
#ifndef NETAUTH_MODULE_H
#define NETAUTH_MODULE_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/report.h"
#include "config.h"
#include "lib/netauth/device.h"
#include "lib/netauth/metadata.h"

#define RUN_DIR		"/run/netauth"
#define ADMIN_LOCK	"lock"
#define POLICY_FILE	"policy"
#define SAVED_FILE	"policy.loaded"

/* The exit status for an error of libnetauth. */
enum status module_status_of(int result);
/* Returns @result of a libnetauth call unless it is an error: then dies with its message. */
int need(int result);
/* Dies, saying that only root may @action. */
void need_root(const char *action);

/* Zeroed if the module is not loaded. */
struct netauth_status module_status(void);
bool module_has_policy(void);
/* Dies if there is no policy. */
const struct metadata *module_metadata(void);

/* The metadata of the last policy that was loaded from the directory's file, or NULL. */
const struct metadata *saved_metadata(void);
/* That, or else the metadata of the policy in force, or NULL. */
const struct metadata *former_metadata(void);

/* A file in RUN_DIR that only root can open. */
int run_file_open(const char *name);
/* Keeps other changes out until this process exits, or unlocks. */
void admin_lock(void);
void admin_unlock(void);
/* Tells every watcher to look again. It needs the lock. */
void admin_announce(void);

#endif /* NETAUTH_MODULE_H */
