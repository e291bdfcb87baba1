/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Users' identities, for network authentication. An identity is an Ed25519 key
 * of purpose netauth. Its bytes, and the secrets agreed under it, stay in ncr.ko.
 *
 * Every function may sleep unless it says otherwise.
 */
#ifndef _NCR_IDENTITY_H
#define _NCR_IDENTITY_H

#include <linux/types.h>

struct ncr_key;
struct ncr_psk;

#define NCR_IDENTITY_SIZE	32
#define NCR_IDENTITY_SIG_SIZE	64
#define NCR_PSK_SHARE_SIZE	32
#define NCR_PSK_MAC_SIZE	32

/*
 * The identity behind @handle in the /dev/ncr file @fd, if the caller may use
 * it. Later calls do not check who makes them.
 * -EBADF, -ESTALE, -EACCES, -EPERM, or -EKEYEXPIRED if its token is away.
 */
struct ncr_key *ncr_identity_get(int fd, u32 handle);
/* Another reference. Never sleeps. */
struct ncr_key *ncr_identity_hold(struct ncr_key *key);
void ncr_identity_put(struct ncr_key *key);
/* NCR_IDENTITY_SIZE bytes. Never sleeps. */
const u8 *ncr_identity_public(const struct ncr_key *key);

/* -EKEYEXPIRED if the key's token is away. */
int ncr_identity_sign(struct ncr_key *key, const void *text, size_t len, u8 *sig);
/* -EKEYREJECTED unless the signature is valid. */
int ncr_identity_verify(const u8 *public, const void *text, size_t len, const u8 *sig);

/*
 * A PSK is a secret that two hosts agree on by X25519, so that later connections
 * need no signature. This starts one, and writes the @share for the peer. The
 * client names its @key: the PSK holds it, and is wiped for good when its token
 * leaves. The server gives NULL.
 */
struct ncr_psk *ncr_psk_new(struct ncr_key *key, u8 *share);
/* Once. @text is what was signed. -EDOM if the peer's share is weak, or -EKEYEXPIRED. */
int ncr_psk_agree(struct ncr_psk *psk, const u8 *peer_share, const void *text, size_t len);
/* -EKEYEXPIRED unless the PSK is agreed and not wiped. */
int ncr_psk_mac(struct ncr_psk *psk, const void *text, size_t len, u8 *mac);
/* Takes NULL too. */
void ncr_psk_free(struct ncr_psk *psk);

#endif /* _NCR_IDENTITY_H */
