/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libncr: tokens and KEK sets. <linux/ncr.h> describes the call behind each
 * function, and <ncr/ncr.h> the conventions. A token is named by the number in
 * its status, which stays the same until it is removed.
 */
#ifndef NCR_TOKEN_H
#define NCR_TOKEN_H

#include <ncr/ncr.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ncr_enrolment {
	uid_t uid;
	int host_key;			/* a handle; it may be closed afterwards */
	struct ncr_cert host_cert;
	uint8_t domain_key[NCR_WIRE_KEY_SIZE];
	uint8_t token_key[NCR_WIRE_KEY_SIZE];
};

/* Returns the relay's descriptor, which blocks unless it is told not to. */
int ncr_token_attach(struct ncr *ncr, const struct ncr_enrolment *enrolment);
int ncr_token_remove(struct ncr *ncr, uint32_t token);

/* Returns how many tokens the caller can see, and allocates an array of them. */
ssize_t ncr_token_list(struct ncr *ncr, struct ncr_token_status **tokens);
/* -ENXIO if the caller can see no such token. */
int ncr_token_status(struct ncr *ncr, uint32_t token, struct ncr_token_status *status);
/* Returns a descriptor that gives struct ncr_token_event. Watch first, and list afterwards. */
int ncr_token_watch(struct ncr *ncr);
/* One lower-case word, such as "present" or "no-relay", and a phrase that says what to do. */
const char *ncr_token_state_name(uint32_t state);
const char *ncr_token_state_text(uint32_t state);

/* For all the tokens of @uid; -ENXIO if there is none. */
int ncr_token_lock(struct ncr *ncr, uid_t uid);
int ncr_token_unlock(struct ncr *ncr, uid_t uid);

/* Returns how many KEKs the token has for this host, and allocates an array of them. */
ssize_t ncr_token_list_keks(struct ncr *ncr, uint32_t token, struct ncr_kek_info **keks);
/* Returns the length of the reply. */
ssize_t ncr_token_attest(struct ncr *ncr, uint32_t token, const void *message, size_t len,
			 void *reply, size_t room);

/* -EOPNOTSUPP if the token is too old to say. */
int ncr_token_terms(struct ncr *ncr, uint32_t token, struct ncr_token_terms *terms);
/* Returns the new token's number. */
int ncr_token_lend(struct ncr *ncr, uid_t uid, const struct ncr_loan_request *loan);

/* Each allocates a descriptor followed by one wrapped directory key, and returns the length. */
ssize_t ncr_kek_set_create(struct ncr *ncr, const struct ncr_kek_ref *keks, size_t count,
			   uint8_t **set);
ssize_t ncr_kek_set_create_local(struct ncr *ncr, int key, uint8_t **set);

#ifdef __cplusplus
}
#endif

#endif /* NCR_TOKEN_H */
