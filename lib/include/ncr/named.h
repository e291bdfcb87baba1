/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Named tokens: the PKCS#11 tokens that applications set up for themselves. Each
 * is a key store of its own, inside another, with a label and perhaps PINs. A
 * PIN is checked by whoever calls ncr_named_check_pin(), and binds nobody else.
 */
#ifndef NCR_NAMED_H
#define NCR_NAMED_H

#include <ncr/store.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NCR_MAX_TOKEN_LABEL	32
#define NCR_MAX_PIN		255

enum ncr_pin {
	NCR_PIN_SO = 0,
	NCR_PIN_USER = 1,
};

struct ncr_named {
	uint64_t serial;
	uint32_t owner, group;		/* of its directory, which only the owner and root can enter */
	uint8_t has_pin[2];		/* by enum ncr_pin */
	char label[NCR_MAX_TOKEN_LABEL + 6];
};

/* It now owns @token. Anything but zero stops the listing, and is its result. */
typedef int (*ncr_named_visit)(void *arg, struct ncr_store *token);

/* Visits the tokens in @store, even those that are damaged or another user's. */
int ncr_named_list(struct ncr_store *store, ncr_named_visit visit, void *arg);
/* -ENOENT if it has been removed, or is no token. -EACCES if it is another user's. */
int ncr_named_describe(struct ncr_store *token, struct ncr_named *named);

/*
 * Takes the label, owner and group from @wanted, and the serial unless that is
 * zero. @so_pin may be NULL. -EEXIST if the label or the serial is taken.
 */
int ncr_named_create(struct ncr_store *store, const struct ncr_named *wanted, const void *so_pin,
		     size_t len, struct ncr_store **token);
int ncr_named_rename(struct ncr_store *token, const char *label);
/* With all its objects. */
int ncr_named_remove(struct ncr_store *store, struct ncr_store *token);

/* A NULL @pin takes it away. */
int ncr_named_set_pin(struct ncr_store *token, enum ncr_pin which, const void *pin, size_t len);
/* -EKEYREJECTED if it is wrong, and -ENOKEY if the token has none. */
int ncr_named_check_pin(struct ncr_store *token, enum ncr_pin which, const void *pin, size_t len);

#ifdef __cplusplus
}
#endif

#endif /* NCR_NAMED_H */
