/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Directory keys, for a file system. Their bytes stay in ncr.ko: a caller names
 * a key by its wrapped form, and asks for an operation or a ready cipher.
 * Documentation/kek-sets.md has the formats.
 *
 * A set of key-encrypting keys (KEKs) is open while some live token session
 * has a lease on one of them. A set made from a local key is always open.
 *
 * Every function may sleep unless it says otherwise.
 */
#ifndef _NCR_DIRECTORY_H
#define _NCR_DIRECTORY_H

#include <linux/types.h>
#include <linux/uidgid.h>

struct bio_vec;
struct crypto_skcipher;
struct ncr_key;
struct ncr_set;
struct ncr_tag_key;
struct page;
struct wait_queue_head;

#define NCR_SET_MAX_KEKS	8
#define NCR_SET_MAX_SIZE	552	/* of a descriptor */
#define NCR_SET_ID_SIZE		16
#define NCR_DIRKEY_SIZE		40
#define NCR_SIV_SIZE		16
#define NCR_FILE_NONCE_SIZE	16
#define NCR_TAG_SIZE		16

/* A directory key, wrapped for its set. This is no secret. */
struct ncr_dirkey {
	u8 wrapped[NCR_DIRKEY_SIZE];
};

/**
 * struct ncr_set_ops - what the holder of a set is told
 * @secure: Someone has lost access. If @closed, everyone has: save what is
 *	dirty, wipe all plaintext and free every cipher, in bounded time. Keys
 *	that are cached still work until this returns, and are then wiped.
 *	Otherwise only take back what bypasses ncr_set_access(), such as mappings.
 *	Calls for one set do not overlap. It must not close any set.
 */
struct ncr_set_ops {
	void (*secure)(void *holder, bool closed);
};

/* The directory-purpose key behind @handle in the /dev/ncr file @fd, if the caller may use it. */
struct ncr_key *ncr_local_kek_get(int fd, u32 handle);
void ncr_local_kek_put(struct ncr_key *kek);
bool ncr_local_kek_equal(const struct ncr_key *a, const struct ncr_key *b);

/*
 * Needs no token. @kek is not kept. It may be NULL, and so may @ops.
 * -EBADMSG: damaged. -EPROTONOSUPPORT: too new. -ENOKEY: it needs another @kek.
 */
struct ncr_set *ncr_set_open(const void *descriptor, size_t len, struct ncr_key *kek,
			     const struct ncr_set_ops *ops, void *holder);
/* Waits for a running ->secure(), and wipes the keys. Nothing else may be using the set. */
void ncr_set_close(struct ncr_set *set);

bool ncr_set_is_local(const struct ncr_set *set);

/*
 * Whether @uid may use the set now. INVALID_UID stands for any user. Never
 * sleeps, and takes no lock.
 * -EAGAIN: the token is away, or the lease has lapsed.
 * -EACCES: the user has no token, or the token has no KEK of the set.
 */
int ncr_set_access(const struct ncr_set *set, kuid_t uid);
/* Woken whenever that may have changed, for any set. Never sleeps. */
struct wait_queue_head *ncr_set_waitqueue(void);

/*
 * The rest do not check who calls. They fetch a key that is not cached, which
 * takes a round trip and can be killed, but they never wait for a token that
 * is away. Their errors:
 *   -EAGAIN    the key is not cached, and the set is closed or closing
 *   -EIO       the wrapped key is damaged, or belongs to another set
 *   -EBADMSG   the ciphertext is not authentic
 *   -EINTR, -ENOMEM
 */
int ncr_dirkey_load(struct ncr_set *set, const struct ncr_dirkey *key);
/* Asks for all that are not cached at once, and does not wait for them. */
void ncr_dirkey_prefetch(struct ncr_set *set, const struct ncr_dirkey *keys, unsigned int count);
/* A new key, from a pool that is refilled in the background. It is cached. */
int ncr_dirkey_create(struct ncr_set *set, struct ncr_dirkey *key);

/* What a message is for. Decryption must give the same. */
struct ncr_siv_context {
	const char *label;		/* not empty; constant while the set is open */
	const void *data;
	size_t len;			/* may be zero */
};

/*
 * AES-SIV. The ciphertext is NCR_SIV_SIZE bytes longer than the plaintext, which
 * may be empty; @len is the length of @in. The buffers may be anywhere, the
 * stack too, and must not overlap.
 */
int ncr_dirkey_encrypt(struct ncr_set *set, const struct ncr_dirkey *key,
		       const struct ncr_siv_context *context, const void *in, size_t len,
		       void *out);
int ncr_dirkey_decrypt(struct ncr_set *set, const struct ncr_dirkey *key,
		       const struct ncr_siv_context *context, const void *in, size_t len,
		       void *out);

/*
 * AES-256-XTS, keyed for the file with this @nonce. AES-NI counts as asynchronous,
 * so use crypto_wait_req(). The caller frees it with crypto_free_skcipher(), in
 * ->secure() at the latest.
 */
struct crypto_skcipher *ncr_dirkey_file_cipher(struct ncr_set *set, const struct ncr_dirkey *key,
					       const u8 nonce[NCR_FILE_NONCE_SIZE]);

/* The key that authenticates the ciphertext of the file with this @nonce. It decrypts nothing. */
struct ncr_tag_key *ncr_dirkey_tag_key(struct ncr_set *set, const struct ncr_dirkey *key,
				       const u8 nonce[NCR_FILE_NONCE_SIZE]);
void ncr_tag_key_free(struct ncr_tag_key *key);
/*
 * Gives @count tags. Each is of one piece, of @first plus that piece's place in @pieces, and of
 * @second. A piece is a multiple of 16 bytes, and a page at most. Unless @from is NULL, each is
 * first copied from its page there. Never sleeps.
 */
void ncr_tag(const struct ncr_tag_key *key, const struct bio_vec *pieces,
	     struct page *const *from, unsigned int count, u64 first, u64 second, u8 *tags);

/*
 * Wipes the cached keys that have not been used since the call before, or all
 * of them if @all. Returns how many stay.
 */
unsigned long ncr_set_age(struct ncr_set *set, bool all);

struct ncr_set_stats {
	unsigned long cached;		/* keys in memory, the pool's too */
	unsigned long round_trips;	/* key requests sent to a token */
	bool open;
};

void ncr_set_get_stats(struct ncr_set *set, struct ncr_set_stats *stats);

#endif /* _NCR_DIRECTORY_H */
