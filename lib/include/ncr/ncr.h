/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * libncr: keys and operations in the kernel.
 *
 * <linux/ncr.h> gives the attributes that each call takes and the errors that
 * it returns. A function returns a negative errno when it fails, and then
 * ncr_error() says why. Memory that the library hands out is released with
 * ncr_free(), or with the _free() function of its type.
 *
 * Threads may share a connection and any object that none of them changes.
 * After fork(), the child's first call gives it a connection of its own, with the
 * keys that the parent has then, under the same handles, and none of its sessions.
 * Nothing that the child does affects the parent. A handle that is lost gives
 * -ESTALE, and never names another key.
 */
#ifndef NCR_NCR_H
#define NCR_NCR_H

#include <linux/ncr.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One sentence on this thread's last failure: the cause, and what to do if that is known. */
const char *ncr_error(void);

/* Wipes and frees. Like every function here that frees, it accepts NULL. */
void ncr_free(void *data);

/*
 * A set of attributes: a key's description, its components or an algorithm's
 * parameters. Values are copied in, and wiped when replaced or freed. If making
 * or changing a set fails, so does the call that takes it: there is no need to
 * check each step. NCR_ATTR_AAD is set as bytes, like the others.
 */
struct ncr_params;

struct ncr_params *ncr_params_new(void);
struct ncr_params *ncr_params_dup(const struct ncr_params *params);
void ncr_params_free(struct ncr_params *params);
void ncr_params_set(struct ncr_params *params, enum ncr_attr attr, const void *data, size_t len);
void ncr_params_set_u32(struct ncr_params *params, enum ncr_attr attr, uint32_t value);
void ncr_params_unset(struct ncr_params *params, enum ncr_attr attr);
/* NULL if absent. The value stays until that attribute changes. @len may be NULL. */
const uint8_t *ncr_params_get(const struct ncr_params *params, enum ncr_attr attr, size_t *len);
/* Zero if absent. */
uint32_t ncr_params_get_u32(const struct ncr_params *params, enum ncr_attr attr);
/* Whether the set describes an RSA-PSS key. Fills in @pss, with zeros if not. */
bool ncr_params_get_pss(const struct ncr_params *params, struct ncr_rsa_pss *pss);

/* A connection to /dev/ncr. Closing it closes its keys and sessions. */
struct ncr;

int ncr_open(struct ncr **ncr);
void ncr_close(struct ncr *ncr);
/* The module's NCR_ABI_VERSION. */
int ncr_version(struct ncr *ncr);
int ncr_status(struct ncr *ncr, struct ncr_params **status);
int ncr_master_keys_set(struct ncr *ncr, const uint8_t *keys, size_t count);

/* The flags that the kernel sets by itself, and that a request leaves out. */
#define NCR_KEY_HISTORY (NCR_KEY_EXTERNAL | NCR_KEY_WAS_EXPORTABLE | NCR_KEY_WAS_WRAPPABLE)

/*
 * Each of these returns a key handle, which is above zero. ncr_key_generate()
 * makes a secret key or a pair, as the type says, and makes DSA's domain
 * parameters from NCR_ATTR_BITS if they are absent. ncr_key_import() accepts
 * what ncr_key_info() and ncr_key_export() give, ignoring what only replies
 * carry, and finds an RSA key's primes if it has only n, e and d.
 */
int ncr_key_generate(struct ncr *ncr, const struct ncr_params *params);
int ncr_key_import(struct ncr *ncr, const struct ncr_params *params);
int ncr_key_copy(struct ncr *ncr, int key, const struct ncr_params *params);
int ncr_key_derive(struct ncr *ncr, int key, const struct ncr_params *params);
int ncr_key_unwrap(struct ncr *ncr, int wrapping_key, const struct ncr_params *params,
		   const void *wrapped, size_t len);
int ncr_key_unseal(struct ncr *ncr, const void *sealed, size_t len);
/*
 * As ncr_key_derive() with NCR_ALG_ML_KEM_ENCAPSULATE, which also gives a ciphertext. That
 * is allocated, and is the NCR_ATTR_PEER with which the private key derives the same key.
 */
int ncr_key_encapsulate(struct ncr *ncr, int key, const struct ncr_params *params,
			uint8_t **ciphertext, size_t *len);

int ncr_key_close(struct ncr *ncr, int key);
int ncr_key_info(struct ncr *ncr, int key, struct ncr_params **info);
int ncr_key_export(struct ncr *ncr, int key, struct ncr_params **secret);
int ncr_key_usage(struct ncr *ncr, int key, struct ncr_key_usage *usage);
/*
 * Says how to name @key to another module, such as zia.ko. Returns the connection's
 * descriptor, which stays the library's, and sets @handle to the key's number there.
 */
int ncr_key_locate(struct ncr *ncr, int key, uint32_t *handle);

/* Each of these returns the length of the buffer that it allocates. */
ssize_t ncr_key_wrap(struct ncr *ncr, int key, int wrapping_key, const struct ncr_params *params,
		     uint8_t **wrapped);
/* Wraps an exportable key as other products do: its secret or its PKCS#8, with no flags. */
ssize_t ncr_key_wrap_bare(struct ncr *ncr, int key, int wrapping_key,
			  const struct ncr_params *params, uint8_t **wrapped);
ssize_t ncr_key_seal(struct ncr *ncr, int key, uint8_t **sealed);
ssize_t ncr_key_reseal(struct ncr *ncr, const void *sealed, size_t len, uint8_t **resealed);

/*
 * Operations. @params holds NCR_ATTR_ALGORITHM and its attributes, and @key is
 * zero for a digest. A function with @out returns how many bytes it wrote; if
 * @out is NULL it does nothing, and returns how much room it needs.
 */
ssize_t ncr_once(struct ncr *ncr, enum ncr_operation op, int key, const struct ncr_params *params,
		 const void *in, size_t len, void *out, size_t room);
int ncr_verify(struct ncr *ncr, int key, const struct ncr_params *params,
	       const void *in, size_t len, const void *sig, size_t sig_len);

/* Returns a session handle, which is above zero. */
int ncr_session_init(struct ncr *ncr, enum ncr_operation op, int key,
		     const struct ncr_params *params);
/* For digests, signatures and MACs, whose updates have no output. */
int ncr_session_absorb(struct ncr *ncr, int session, const void *in, size_t len);
int ncr_session_absorb_key(struct ncr *ncr, int session, int key);
ssize_t ncr_session_update(struct ncr *ncr, int session, const void *in, size_t len,
			   void *out, size_t room);
ssize_t ncr_session_final(struct ncr *ncr, int session, const void *in, size_t len,
			  void *out, size_t room);
int ncr_session_verify(struct ncr *ncr, int session, const void *sig, size_t sig_len);
int ncr_session_abort(struct ncr *ncr, int session);

#ifdef __cplusplus
}
#endif

#endif /* NCR_NCR_H */
