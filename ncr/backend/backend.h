/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Public-key arithmetic, on byte arrays.
 *
 * This header is all that the rest of ncr.ko knows of the libraries underneath.
 * Integers are big-endian and padded with zeros to the stated width. Every
 * pointer is to kernel memory that nobody else changes during the call.
 *
 * Every function may sleep, may be called by many threads at once, and leaves
 * no secret behind in its scratch memory, on the stack or in vector registers.
 * Besides the errors named below, each may return -ENOMEM.
 */
#ifndef _NCR_BACKEND_H
#define _NCR_BACKEND_H

#include <linux/types.h>

#include "sponge.h"

/* The random number generator must be ready. */
int ncr_backend_init(void);
void ncr_backend_exit(void);

/*
 * Wipes what the caller's callees left on the stack and in scratch registers,
 * and returns @err. It cannot wipe the caller's own frame, so a function that
 * handles a secret is noinline and is called as ncr_wipe_stack(function()).
 */
int ncr_wipe_stack(int err);

#define NCR_RSA_MIN_BITS 1024
#define NCR_RSA_MAX_BITS 8192

/**
 * struct ncr_rsa_numbers - where the numbers of an RSA key are
 * @size: width of @n and @d
 * @prime_size: width of the others, which is that of the larger prime
 * @e: the public exponent, odd and at least 3
 * @n: the modulus, odd and with no leading zero byte
 * @d: the private exponent. It and all below are NULL in a public key.
 * @p: the first prime
 * @q: the second prime
 * @dp: d mod (p - 1)
 * @dq: d mod (q - 1)
 * @qinv: the inverse of q, mod p
 */
struct ncr_rsa_numbers {
	size_t size, prime_size;
	u64 e;
	u8 *n, *d, *p, *q, *dp, *dq, *qinv;
};

/* An RSA key made ready for use, with its blinding state. */
struct ncr_rsa;

/* Fills in a new key of @bits, given e and the widths that suit it. -EINTR on a fatal signal. */
int ncr_rsa_generate(const struct ncr_rsa_numbers *key, unsigned int bits);
/* Returns the bits in p * q. -EDOM if either is wider than a modulus may be. */
int ncr_rsa_modulus_bits(const u8 *p, size_t p_size, const u8 *q, size_t q_size);
/* Computes n, dp, dq and qinv from the rest. -EDOM unless that is a working key. */
int ncr_rsa_complete(const struct ncr_rsa_numbers *key);
/* Cheap, and keeps no pointer into @key. Returns an ERR_PTR() on failure. */
struct ncr_rsa *ncr_rsa_new(const struct ncr_rsa_numbers *key);
void ncr_rsa_free(struct ncr_rsa *rsa);
/* Raises @in to e. @in may be @out. -EDOM unless @in is below n. */
int ncr_rsa_public(const struct ncr_rsa *rsa, const u8 *in, u8 *out);
/* Raises @in to d likewise, blinded. -EIO, and no output, if the result fails its check. */
int ncr_rsa_private(struct ncr_rsa *rsa, const u8 *in, u8 *out);

/*
 * NIST curves, named by @size, the width of a scalar or a coordinate: 32, 48
 * or 66. A point is x then y, and a signature is r then s.
 */

int ncr_ec_generate(size_t size, u8 *scalar, u8 *point);
/* -EDOM unless 0 < scalar < the order. */
int ncr_ec_public(size_t size, const u8 *scalar, u8 *point);
/* -EDOM unless the point is on the curve, with both coordinates reduced. */
int ncr_ec_check_point(size_t size, const u8 *point);
/* A digest of any length from 1 up is cut to the order's bits. */
int ncr_ecdsa_sign(size_t size, const u8 *scalar, const u8 *digest, size_t digest_len, u8 *sig);
/* -EKEYREJECTED for any signature that is not valid. */
int ncr_ecdsa_verify(size_t size, const u8 *point, const u8 *digest, size_t digest_len,
		     const u8 *sig);
/* Checks @peer as ncr_ec_check_point() does, and gives the product's x. */
int ncr_ecdh(size_t size, const u8 *scalar, const u8 *peer, u8 *shared);

/* Pure Ed25519, in the encodings of RFC 8032. A message may be empty, or many MiB. */

#define NCR_ED25519_KEY_SIZE 32
#define NCR_ED25519_SIG_SIZE 64

int ncr_ed25519_public(const u8 *seed, u8 *public);
int ncr_ed25519_sign(const u8 *seed, const u8 *public, const u8 *msg, size_t len, u8 *sig);
/* -EKEYREJECTED for any signature that is not valid. */
int ncr_ed25519_verify(const u8 *public, const u8 *msg, size_t len, const u8 *sig);

/**
 * struct ncr_lattice - a parameter set of ML-DSA (FIPS 204) or ML-KEM (FIPS 203)
 * @seed_size: bytes of the secret from which a key follows
 * @public_size: bytes of a public key
 * @expanded_size: bytes of a private key in the form that the standard computes with
 * @output_size: bytes of a signature or a ciphertext
 * @expand: computes both of those keys from the seed
 * @check_public: -EDOM if that is no public key. NULL if any bytes are one.
 * @ops: the back end's own
 */
struct ncr_lattice {
	size_t seed_size, public_size, expanded_size, output_size;
	int (*expand)(const struct ncr_lattice *set, const u8 *seed, u8 *public, u8 *expanded);
	int (*check_public)(const struct ncr_lattice *set, const u8 *public);
	const void *ops;
};

extern const struct ncr_lattice ncr_mldsa44, ncr_mldsa65, ncr_mldsa87;
extern const struct ncr_lattice ncr_mlkem768, ncr_mlkem1024;

/*
 * ML-DSA signs mu, which is a hash of the public key, a context and the message.
 * The message goes to ncr_sponge_absorb(), between the first two of these.
 */

#define NCR_MLDSA_MU_SIZE 64

void ncr_mldsa_mu_begin(struct ncr_sponge *mu, const struct ncr_lattice *set, const u8 *public,
			const u8 *context, u8 context_len);
void ncr_mldsa_mu_end(struct ncr_sponge *mu, u8 *out);
/* Hedged: fresh random bytes go into each signature. */
int ncr_mldsa_sign(const struct ncr_lattice *set, const u8 *expanded, const u8 *mu, u8 *sig);
/* -EKEYREJECTED for any signature that is not valid. */
int ncr_mldsa_verify(const struct ncr_lattice *set, const u8 *public, const u8 *mu, const u8 *sig);

#define NCR_MLKEM_SHARED_SIZE 32

int ncr_mlkem_encapsulate(const struct ncr_lattice *set, const u8 *public, u8 *ciphertext,
			  u8 *shared);
/* A ciphertext that is not genuine gives a secret that its sender cannot know, and no error. */
int ncr_mlkem_decapsulate(const struct ncr_lattice *set, const u8 *expanded, const u8 *ciphertext,
			  u8 *shared);

/*
 * Raises @base to @exp modulo the safe prime @p, in a time that depends on the
 * widths alone. @p, @base and @out are @size wide, and @exp_size is at most
 * that. -EDOM unless 1 < base < p - 1 and the same holds of the result.
 */
int ncr_dh_power(size_t size, const u8 *p, const u8 *base, const u8 *exp, size_t exp_size,
		 u8 *out);

/**
 * struct ncr_dsa_group - DSA's domain parameters. DSA is not constant time.
 * @size: width of @p, @g and a public value: 128, 256 or 384
 * @q_size: width of @q, a private value, r and s: 20, 28 or 32
 * @p: the modulus
 * @q: the order of @g
 * @g: the generator
 */
struct ncr_dsa_group {
	size_t size, q_size;
	const u8 *p, *q, *g;
};

/*
 * -EDOM unless p and q are full-width primes, and g, and @y unless NULL, have
 * order q. Slow: -EINTR on a fatal signal.
 */
int ncr_dsa_check(const struct ncr_dsa_group *group, const u8 *y);
int ncr_dsa_generate(const struct ncr_dsa_group *group, u8 *x, u8 *y);
/* -EDOM unless 0 < x < q. */
int ncr_dsa_public(const struct ncr_dsa_group *group, const u8 *x, u8 *y);
/* Digests, signatures and errors are as in ECDSA. */
int ncr_dsa_sign(const struct ncr_dsa_group *group, const u8 *x, const u8 *digest,
		 size_t digest_len, u8 *sig);
int ncr_dsa_verify(const struct ncr_dsa_group *group, const u8 *y, const u8 *digest,
		   size_t digest_len, const u8 *sig);

#define NCR_POLYVAL_SIZE	16
#define NCR_POLYVAL_STRIDE	8

struct ncr_polyval_key {
	u8 powers[NCR_POLYVAL_STRIDE][NCR_POLYVAL_SIZE];	/* the highest first */
};

void ncr_polyval_prepare(struct ncr_polyval_key *key, const u8 *h);
/* Between these nothing may sleep, and the next two may be called. */
void ncr_polyval_begin(void);
void ncr_polyval_end(void);
/* Adds whole blocks to @sum. The second first copies them to @data, and hashes that copy. */
void ncr_polyval(u8 *sum, const struct ncr_polyval_key *key, const u8 *data, size_t len);
void ncr_polyval_copy(u8 *sum, const struct ncr_polyval_key *key, u8 *data, size_t len,
		      const u8 *from);

#endif /* _NCR_BACKEND_H */
