/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * What a host and a token send each other: version 1 of the protocol in
 * Documentation/token-protocol.md. No structure has a hole, every integer is
 * little-endian, and what is reserved is zero. Using this needs no module.
 */
#ifndef _UAPI_LINUX_NCR_TOKEN_H
#define _UAPI_LINUX_NCR_TOKEN_H

#include <linux/types.h>

#define NCR_WIRE_VERSION	1
/* Neither string's terminator is used. */
#define NCR_WIRE_NOISE_NAME	"Noise_XX_25519_ChaChaPoly_SHA256"
#define NCR_WIRE_PROLOGUE	"NCR token session 1"

#define NCR_WIRE_KEY_SIZE	32	/* X25519 and Ed25519 keys */
#define NCR_WIRE_HASH_SIZE	32
#define NCR_WIRE_TAG_SIZE	16
#define NCR_WIRE_NAME_SIZE	64	/* UTF-8, padded with one zero or more */
#define NCR_WIRE_MAX_DATAGRAM	1232
#define NCR_WIRE_FRAGMENT	1176
#define NCR_WIRE_MAX_MESSAGE	65536
#define NCR_WIRE_WINDOW		64	/* counters that may arrive out of order */
#define NCR_WIRE_SLOTS		8	/* slot 0 is for polls */
#define NCR_WIRE_MAX_KEKS	48

#define NCR_CERT_MAGIC		"NCRC"
#define NCR_CERT_VERSION	1

enum ncr_cert_role {
	NCR_ROLE_HOST = 1,
	NCR_ROLE_TOKEN = 2,
};

/* The domain authority's word that @key belongs to a host, or to a token. */
struct ncr_cert {
	__u8 magic[4];
	__u8 version;
	__u8 role;			/* enum ncr_cert_role */
	__u8 reserved[2];
	__le64 not_before;		/* seconds since 1970; both ends are included */
	__le64 not_after;
	__u8 key[NCR_WIRE_KEY_SIZE];	/* the static X25519 key */
	char name[NCR_WIRE_NAME_SIZE];
	__u8 signature[64];		/* pure Ed25519, of all that comes before */
};

enum ncr_wire_type {
	NCR_WIRE_HELLO = 1,		/* from the host: e */
	NCR_WIRE_WELCOME = 2,		/* from the token: e, ee, s, es */
	NCR_WIRE_FINISH = 3,		/* from the host: s, se */
	NCR_WIRE_DATA = 4,
	NCR_WIRE_ASLEEP = 5,		/* from a token that needs its PIN even for a handshake */
};

/* Every datagram starts with this. */
struct ncr_wire_header {
	__u8 version;
	__u8 type;			/* enum ncr_wire_type */
	__u8 reserved[2];
	__le32 session;			/* the host picks it at random for each handshake */
};

struct ncr_wire_hello {
	struct ncr_wire_header header;
	__u8 ephemeral[NCR_WIRE_KEY_SIZE];
	__u8 padding[248];		/* the Noise payload: makes this as long as its answer */
};

struct ncr_wire_welcome {
	struct ncr_wire_header header;
	__u8 ephemeral[NCR_WIRE_KEY_SIZE];
	__u8 sealed_key[NCR_WIRE_KEY_SIZE + NCR_WIRE_TAG_SIZE];
	__u8 sealed_cert[sizeof(struct ncr_cert) + NCR_WIRE_TAG_SIZE];
};

struct ncr_wire_finish {
	struct ncr_wire_header header;
	__u8 sealed_key[NCR_WIRE_KEY_SIZE + NCR_WIRE_TAG_SIZE];
	__u8 sealed_cert[sizeof(struct ncr_cert) + NCR_WIRE_TAG_SIZE];
};

/* The associated data. A frame and its fragment follow, encrypted, and then the tag. */
struct ncr_wire_data {
	struct ncr_wire_header header;
	__le64 counter;			/* the Noise nonce */
};

enum ncr_wire_service {
	NCR_SERVICE_POLL = 1,
	NCR_SERVICE_MAKE_SET = 2,
	NCR_SERVICE_UNWRAP = 3,
	NCR_SERVICE_FRESH = 4,
	/* The replies to these go to user space, so they must never hold a key. */
	NCR_SERVICE_LIST_KEKS = 5,
	NCR_SERVICE_ATTEST = 6,
	NCR_SERVICE_TERMS = 7,
};

/* A reply that is not NCR_REPLY_OK is empty. */
enum ncr_wire_status {
	NCR_REPLY_OK = 0,		/* and every request */
	NCR_REPLY_PENDING = 1,		/* no reply yet; see @have */
	NCR_REPLY_REFUSED = 2,		/* the token has no such KEK for this host */
	NCR_REPLY_DAMAGED = 3,		/* the request is malformed, or not authentic */
	NCR_REPLY_NO_LEASE = 4,		/* not now: see the next poll */
	NCR_REPLY_UNKNOWN = 5,		/* the token has no such service */
};

/**
 * struct ncr_wire_frame - the head of a fragment of a request or a reply
 * @service: enum ncr_wire_service
 * @status: enum ncr_wire_status
 * @slot: below NCR_WIRE_SLOTS; each holds one request at a time
 * @index: the fragment starts at byte @index * NCR_WIRE_FRAGMENT of the message
 * @id: the request's number, above zero and above every earlier one in its slot
 * @length: of the whole message; an empty one has one empty fragment
 * @prompt: from the host, not zero if it wants an answer now; the token echoes it
 * @have: bit i is set if the sender has fragment i of the other side's message
 */
struct ncr_wire_frame {
	__u8 service;
	__u8 status;
	__u8 slot;
	__u8 index;
	__le32 id;
	__le32 length;
	__le32 prompt;
	__le64 have;
};

#define NCR_KEK_ID_SIZE 16

/* One KEK, as descriptors and messages name it. */
struct ncr_kek_ref {
	__u8 id[NCR_KEK_ID_SIZE];
	__le32 epoch;
};

enum ncr_wire_state {
	NCR_POLL_OK = 0,
	NCR_POLL_LOCKED = 1,		/* it needs its PIN */
	NCR_POLL_UNAPPROVED = 2,	/* its owner has yet to approve this host */
	NCR_POLL_UNBOUND = 3,		/* the binding has expired, or was removed */
	NCR_POLL_REVOKED = 4,		/* the domain has revoked this host, or the token */
	NCR_POLL_BAD_CERT = 5,		/* the host's certificate is foreign or out of date */
};

struct ncr_wire_lease {
	struct ncr_kek_ref kek;
	__le32 milliseconds;		/* what is left; zero if the KEK is held but not leased */
};

/* The reply to a poll. It has @count leases, and none unless @state is NCR_POLL_OK. */
struct ncr_wire_poll {
	__u8 state;			/* enum ncr_wire_state */
	__u8 count;
	__u8 reserved[2];
	struct ncr_wire_lease leases[];
};

enum ncr_kek_kind {
	NCR_KEK_USER = 1,
	NCR_KEK_GROUP = 2,
	NCR_KEK_WORLD = 3,
};

#define NCR_KEK_TRUSTED		(1U << 0)	/* leased only to a host that attests */
#define NCR_KEK_RETIRED		(1U << 1)	/* it has a later epoch: not for new sets */

/* The reply to NCR_SERVICE_LIST_KEKS is an array of these. */
struct ncr_kek_info {
	struct ncr_kek_ref kek;
	__u8 kind;			/* enum ncr_kek_kind */
	__u8 flags;			/* NCR_KEK_* */
	__u8 reserved[2];
	char name[NCR_WIRE_NAME_SIZE];
};

/* The reply to NCR_SERVICE_TERMS: seconds left, or zero for what has no end. It may grow. */
struct ncr_token_terms {
	__le32 unlock;
	__le32 binding;			/* of the host that asks */
};

#endif /* _UAPI_LINUX_NCR_TOKEN_H */
