/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The domain's authority. A command opens the escrow, changes it in memory, and commits. So one
 * that dies has changed nothing.
 */
#ifndef ZIA_DOMAIN_H
#define ZIA_DOMAIN_H

#include "conversation.h"
#include "zia/shared/escrow.h"
#include "zia/shared/update.h"

#define for_each_device(device, escrow) \
	for (struct device *device = (escrow)->roster.devices; \
	     device < (escrow)->roster.devices + (escrow)->roster.device_count; device++)
#define for_each_kek(kek, escrow) \
	for (struct kek_entry *kek = (escrow)->roster.keks; \
	     kek < (escrow)->roster.keks + (escrow)->roster.kek_count; kek++)

/* authority.c */
const char *domain_path(const char *name);
bool domain_exists(void);
/* Each keeps other commands out until this one ends. Nothing is written before the commit. */
struct escrow *domain_create(void);
struct escrow *domain_open(void);
/*
 * Writes the escrow, and then an update for each device that it now has news for. If this computer
 * is one of the hosts, or becomes the host @joining, it takes its own.
 */
void domain_commit(struct escrow *escrow, const struct device *joining);
/* And tries to deliver them. */
void domain_publish(struct escrow *escrow);
void cmd_domain_init(void);
void cmd_domain_change_secret(void);

/* updates.c */
const char *update_path(const struct device *device);
/* NULL if the device has no good one. */
struct update *update_stored(const struct device *device);
/* Dies if the escrow is an old copy, whose next epochs would clash with those given out. */
void updates_expect_none_newer(const struct escrow *escrow);
/* Dies if a token would have more KEKs than it can lease. */
void updates_check(struct escrow *escrow);
/* Adds all that a token of @user holds. */
void updates_gather_keks(struct escrow *escrow, const char *user, struct update *update,
			 struct update_secrets *secrets);
void updates_write(struct escrow *escrow, const struct device *joining);

/* devices.c */
/* Dies if the options for certifying are wrong, before any work is done. */
void device_check_options(void);
bool device_is_token(const struct device *device);
/* If there is none, the first returns NULL and the second dies. */
struct device *device_with_key(struct escrow *escrow, const uint8_t key[PUBLIC_KEY_SIZE]);
struct device *device_named(struct escrow *escrow, const char *name);
/* @wish, or something like it that is valid and free. */
const char *device_free_name(struct escrow *escrow, const char *wish);
/* A token is @user's, or with --replaces, that of the lost token's user. */
struct device *device_certify(struct escrow *escrow, const char *name,
			      const struct cert_request *request, const char *user);
void cmd_domain_certify(void);
void cmd_domain_revoke(void);
void cmd_domain_renew(void);

/* keks.c */
const char *checked_name(const char *name);
bool kek_has_member(const struct escrow *escrow, const struct kek_entry *kek, const char *user);
/* Gives @user a KEK of their own, unless it exists. */
void keks_welcome(struct escrow *escrow, const char *user);
/* Gives each of @user's KEKs a new epoch. */
void keks_rotate_all(struct escrow *escrow, const char *user);
void cmd_domain_issue(void);
void cmd_domain_add_member(void);
void cmd_domain_remove_member(void);
void cmd_domain_rotate(void);
void cmd_domain_retire(void);
void cmd_domain_mark(void);

/* deliver.c */
/* Whether the token has acknowledged its latest update. */
bool is_delivered(const struct device *token);
/* Where the token was last reached, or NULL. */
const char *known_address(const struct device *token);
/* Returns NULL, or why the token does not have its update. */
const char *deliver_in(struct conversation *talk, const struct device *token, const char *address,
		       unsigned int patience_ms);
/* This host keeps the update of a security key that is paired here. False for any other token. */
bool deliver_to_security_key(const struct device *token);
/* To each token that waits for one and is not revoked. Returns whether all have theirs. */
bool deliver_all(struct escrow *escrow, unsigned int patience_ms);
void cmd_domain_deliver(void);

/* join.c */
/* The host's update, or NULL if it is in no domain. */
struct update *host_update(void);
void host_install(const struct update *update);
void cmd_domain_request(void);
void cmd_domain_import(void);

/* list.c */
void cmd_domain_list(void);

#endif /* ZIA_DOMAIN_H */
