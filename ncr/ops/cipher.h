/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_OPS_CIPHER_H
#define _NCR_OPS_CIPHER_H

#include <crypto/skcipher.h>

#include "method.h"

#define NCR_MAX_IV_SIZE		16
#define NCR_MAX_BLOCK_SIZE	64

struct ncr_aead;
struct ncr_cipher;

struct ncr_mode {
	bool stream;		/* gives out as many bytes as it gets */
	bool padded;
	/* Sets up the cipher from the session's key and the request's parameters. */
	int (*start)(struct ncr_cipher *cipher, struct ncr_session *session,
		     struct ncr_request *req);
	/* Works on whole blocks, and moves the IV on. A stream's last piece may be shorter. */
	int (*crypt)(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		     size_t len);
	/* In an AEAD: feeds the MAC; computes the tag, once that has the text and its padding. */
	int (*absorb)(struct ncr_cipher *cipher, struct scatterlist *sg, size_t len);
	int (*tag)(struct ncr_cipher *cipher);
	/*
	 * Optional in an AEAD: a quicker way for some messages that come in one call.
	 * After -EAGAIN the state is as it was, but the input may have become held.
	 */
	bool (*takes_whole)(const struct ncr_aead *aead, const struct ncr_request *req);
	int (*whole)(struct ncr_session *session, struct ncr_request *req);
};

/* A cipher part-way through a message. It lies in the heap, so a scatterlist may point into it. */
struct ncr_cipher {
	const struct ncr_mode *mode;
	bool decrypt;
	bool direct;		/* may write to the caller's pages */
	unsigned int block_size;
	struct skcipher_request *request;
	struct arc4_ctx *rc4;
	struct crypto_wait wait;
	u8 iv[NCR_MAX_IV_SIZE] __aligned(sizeof(u64));
	u64 budget;		/* the bytes left before the counter would repeat */

	/* Input that awaits a whole block or, in a stream, keystream that awaits input. */
	u8 carry[NCR_MAX_BLOCK_SIZE];
	unsigned int carried;

	/* If set, sees all the output. */
	int (*tap)(void *cipher, struct scatterlist *sg, size_t len);
};

int ncr_cipher_prepare(struct ncr_session *session, struct ncr_request *req);
int ncr_cipher_check_input(struct ncr_cipher *cipher, struct ncr_request *req);
int ncr_cipher_update(struct ncr_session *session, struct ncr_request *req);
void ncr_cipher_release(struct ncr_session *session);

/* For the modes. */
int ncr_cipher_attach(struct ncr_cipher *cipher, struct ncr_session *session);
int ncr_cipher_wait(struct ncr_cipher *cipher, int started);
int ncr_cipher_run(struct ncr_cipher *cipher, struct scatterlist *src, struct scatterlist *dst,
		   size_t len);
int ncr_cipher_in_place(struct ncr_cipher *cipher, void *data, size_t len);

#endif /* _NCR_OPS_CIPHER_H */
