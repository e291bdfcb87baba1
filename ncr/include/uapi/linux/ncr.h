/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of /dev/ncr: keys that programs can use and cannot read.
 *
 * Every ioctl but NCRIO_VERSION and NCRIO_CLONE takes a struct ncr_call with
 * netlink attributes after it. It returns a handle, the number of bytes that
 * it wrote to NCR_ATTR_OUTPUT, or zero. The layout is the same for 32-bit
 * callers, and no number in this file ever changes its meaning.
 *
 * Errors in the request:
 *   EFAULT           a pointer is bad
 *   EPROTO           the request, or an attribute in it, is cut short
 *   E2BIG            the request, an attribute or a buffer is too large
 *   EOPNOTSUPP       an attribute, flag, purpose or gate is unknown or has no use here
 *   ENODATA          a required attribute is missing
 *   EINVAL           an attribute is malformed or repeated, or flags do not go together
 *   ESTALE           a handle is not open in this file
 *   ERANGE           the output buffer is too small; nothing was done
 * Refusals:
 *   EACCES           the key or session is another user's
 *   EPERM            the key's flags forbid this, or it is for the administrator
 *   ESRCH            the caller is outside the key's cgroup
 *   EKEYEXPIRED      the key's last second has passed
 *   EAGAIN           the key has been used as often as its rate allows
 *   EDQUOT           a limit is reached: of the user's keys, sessions, watches or
 *                    buffered input, or of the requests that wait for a token
 *   ENOPROTOOPT      the algorithm is a legacy one, and those are off
 *   ENOPKG           the algorithm, hash, key type or key size is not supported
 *   EMEDIUMTYPE      the key's type or class does not suit the algorithm
 *   EFBIG            the key is stronger than the key that would wrap it
 * Errors in the data:
 *   EMSGSIZE         the input's length does not suit the algorithm
 *   EDOM             a key is inconsistent, or a number or point is out of range
 *   EKEYREJECTED     the signature or MAC is wrong
 *   EBADMSG          a ciphertext, wrapped key or sealed key is damaged
 *   EPROTONOSUPPORT  a wrapped or sealed key needs a newer module
 * Master keys:
 *   ENOKEY           no master key is loaded
 *   EXDEV            the key was sealed under a master key that is not loaded
 *   EEXIST           another master key is loaded, and this call would drop it
 * Tokens:
 *   ENOMEDIUM        the token is away or locked, or the lease has lapsed; try again later
 *   ENXIO            there is no such token, or it lacks the KEK; waiting will not help
 *   EBUSY            the token has a relay already
 * Others:
 *   EIO              a private-key result failed its check, and was withheld
 *   ENOMEM, EINTR    as usual; only a fatal signal interrupts a call
 *
 * The administrator is a task with CAP_SYS_ADMIN in the first user namespace.
 */
#ifndef _UAPI_LINUX_NCR_H
#define _UAPI_LINUX_NCR_H

#include <linux/ioctl.h>
#include <linux/ncr_token.h>
#include <linux/types.h>

/* Grows by one with each release that adds to this file. */
#define NCR_ABI_VERSION		2

#define NCR_MAX_CALL		16384		/* a request, a reply, a sealed or wrapped key */
#define NCR_MAX_BUFFER		(1 << 30)	/* input to one call */
#define NCR_MAX_VALUE		1024		/* a secret, an IV, or an RSA number or signature */
#define NCR_MAX_PUBLIC		5120		/* any public value or signature, ML-DSA's too */
#define NCR_MAX_CONTEXT		4096		/* NCR_ATTR_LABEL, _SALT and _INFO */
#define NCR_MAX_ML_DSA_CONTEXT	255
#define NCR_MAX_CGROUP		255
#define NCR_MAX_RATE		1000000000
#define NCR_MAX_COUNTED		16384		/* keys whose uses are counted, for each user */
#define NCR_REASON_SIZE		128
#define NCR_MASTER_KEY_SIZE	32
#define NCR_MASTER_ID_SIZE	16
#define NCR_MAX_MASTER_KEYS	32

/* For NCR_ATTR_SALT_LEN, when verifying: whatever length the signature has. */
#define NCR_SALT_LEN_ANY	0xffffffffU

/*
 * Check the request, do nothing, and return how much room the output needs.
 * For the NCRIO_SESSION_UPDATE, _FINAL and _ONCE calls. Input is not read.
 */
#define NCR_CALL_MEASURE	(1U << 0)

/**
 * struct ncr_call - the head of a request
 * @size: bytes in this header and the attributes that follow it
 * @flags: NCR_CALL_* bits
 * @reason: zero, or the address of NCR_REASON_SIZE bytes. A call that fails may
 *	    put the cause there as an English string. Show it; do not parse it.
 */
struct ncr_call {
	__u32 size;
	__u32 flags;
	__aligned_u64 reason;
};

/**
 * struct ncr_buffer - the payload of an attribute that points at bulk data
 * @addr: its address
 * @len: its length, or for output the room in it
 */
struct ncr_buffer {
	__aligned_u64 addr;
	__aligned_u64 len;
};

/**
 * struct ncr_rsa_pss - the limits of an RSA key that is for PSS alone, as in RFC 4055
 * @hash: its one enum ncr_hash. If zero, so are the others, and any parameters will do.
 * @mgf_hash: its one hash for MGF1, and the default for NCR_ATTR_MGF_HASH
 * @salt_len: the least bytes of salt, and the default for NCR_ATTR_SALT_LEN
 */
struct ncr_rsa_pss {
	__u32 hash;
	__u32 mgf_hash;
	__u32 salt_len;
};

/**
 * struct ncr_key_limits - until when and how often a key's secret may be used; zeros limit nothing
 * @last_second: since 1970, by the system's clock
 * @rate: this many uses may come at once, from all processes together
 * @period: the seconds in which that allowance builds up again, at an even pace
 */
struct ncr_key_limits {
	__aligned_u64 last_second;
	__u32 rate;
	__u32 period;
};

/**
 * struct ncr_key_usage - what has been done with a stored key since the module was loaded
 * @uses: operations with its secret, by all processes
 * @refusals: calls that its owner, flags, limits or gate ruled out
 * @unattributed: uses of any keys beyond a user's NCR_MAX_COUNTED, which may include this one
 * @last_time: of the last use, in seconds since 1970; zero if there was none
 * @last_uid: that caller's effective uid
 * @last_pid: its process; zero for a reader in another pid namespace than the first
 */
struct ncr_key_usage {
	__aligned_u64 uses;
	__aligned_u64 refusals;
	__aligned_u64 unattributed;
	__aligned_u64 last_time;
	__u32 last_uid;
	__u32 last_pid;
};

/*
 * Attributes. A u32 is in host order. A number is big-endian bytes: leading
 * zeros are ignored on the way in, and pad it to its full width on the way out
 * (but for NCR_ATTR_RSA_E). Readers of a reply skip what they do not know.
 */
enum ncr_attr {
	NCR_ATTR_UNSPEC = 0,
	NCR_ATTR_KEY = 1,		/* u32: a key handle, never zero */
	NCR_ATTR_SESSION = 2,		/* u32: a session handle, never zero */
	NCR_ATTR_INPUT = 3,		/* buffer; empty if absent */
	NCR_ATTR_OUTPUT = 4,		/* buffer; may overlap the input if it starts no later */
	NCR_ATTR_INPUT_KEY = 5,		/* u32: a hashable key, as the input of a digest or HMAC */
	NCR_ATTR_WRAPPING_KEY = 6,	/* u32: a key handle */

	/* What a key is. All are u32. */
	NCR_ATTR_TYPE = 7,		/* enum ncr_type */
	NCR_ATTR_CLASS = 8,		/* enum ncr_class; in replies only */
	NCR_ATTR_BITS = 9,		/* size of a secret, modulus, field or lattice key */
	NCR_ATTR_FLAGS = 10,		/* NCR_KEY_* */
	NCR_ATTR_PURPOSE = 11,		/* enum ncr_purpose */
	NCR_ATTR_GATE = 12,		/* enum ncr_gate */
	NCR_ATTR_OWNER = 13,		/* uid */
	NCR_ATTR_GROUP = 14,		/* gid */
	NCR_ATTR_ORIGIN = 15,		/* enum ncr_origin; in replies only */

	/* A key's components: see enum ncr_type. */
	NCR_ATTR_SECRET = 16,
	NCR_ATTR_PUBLIC = 17,
	NCR_ATTR_RSA_N = 18,
	NCR_ATTR_RSA_E = 19,
	NCR_ATTR_RSA_D = 20,
	NCR_ATTR_RSA_P = 21,
	NCR_ATTR_RSA_Q = 22,
	NCR_ATTR_RSA_DP = 23,
	NCR_ATTR_RSA_DQ = 24,
	NCR_ATTR_RSA_QINV = 25,
	NCR_ATTR_DOMAIN_P = 26,
	NCR_ATTR_DOMAIN_Q = 27,
	NCR_ATTR_DOMAIN_G = 28,

	/* An operation and its parameters: see enum ncr_algorithm. */
	NCR_ATTR_OPERATION = 29,	/* u32: enum ncr_operation */
	NCR_ATTR_ALGORITHM = 30,	/* u32: enum ncr_algorithm */
	NCR_ATTR_HASH = 31,		/* u32: enum ncr_hash */
	NCR_ATTR_MGF_HASH = 32,		/* u32: MGF1's hash; NCR_ATTR_HASH if absent */
	NCR_ATTR_PREHASHED = 33,	/* u32: 1 if the input is the digest, 0 if the message */
	NCR_ATTR_SALT_LEN = 34,		/* u32: bytes; the digest's length if absent */
	NCR_ATTR_TAG_LEN = 35,		/* u32: bytes; the whole tag if absent */
	NCR_ATTR_COUNTER_BITS = 36,	/* u32: the IV's low bits that count, and may not wrap */
	NCR_ATTR_IV = 37,		/* bytes */
	NCR_ATTR_AAD = 38,		/* buffer */
	NCR_ATTR_LABEL = 39,		/* bytes: OAEP's label, or ML-DSA's context */
	NCR_ATTR_SALT = 40,		/* bytes */
	NCR_ATTR_INFO = 41,		/* bytes */
	NCR_ATTR_PEER = 42,		/* as NCR_ATTR_PUBLIC, or ML-KEM's ciphertext */
	NCR_ATTR_SIGNATURE = 43,	/* bytes: the signature or MAC to verify */

	/* The module's state. */
	NCR_ATTR_MASTER_KEYS = 44,	/* master keys, end to end; the first one seals */
	NCR_ATTR_MASTER_IDS = 45,	/* their ids likewise; absent if none is loaded */
	NCR_ATTR_LEGACY = 46,		/* u32: 1 if legacy algorithms are on */
	NCR_ATTR_MAX_KEYS = 47,		/* u32: key handles per user */
	NCR_ATTR_MAX_SESSIONS = 48,	/* u32: sessions per user */
	NCR_ATTR_MAX_INPUT = 49,	/* u32: bytes for an algorithm that holds its whole input */
	NCR_ATTR_MAX_BUFFERED = 50,	/* u32: bytes of such input per user */
	NCR_ATTR_USED_KEYS = 51,	/* u32: this user's key handles */
	NCR_ATTR_USED_SESSIONS = 52,	/* u32: this user's sessions */

	/* Tokens. */
	NCR_ATTR_TOKEN = 53,		/* u32: a token's number on this host, never zero */
	NCR_ATTR_CERTIFICATE = 54,	/* struct ncr_cert */
	NCR_ATTR_DOMAIN_KEY = 55,	/* the domain authority's Ed25519 public key */
	NCR_ATTR_GATED_SECRET = 56,	/* in sealed keys only */

	/* Since version 2. */
	NCR_ATTR_SEPARATE_USES = 57,	/* u32: 1 if a new key gets only one group of operations */
	NCR_ATTR_RSA_PSS = 58,		/* struct ncr_rsa_pss; stays with the key for life */
	NCR_ATTR_CGROUP = 59,		/* a path from the root of cgroup2, with no zero byte */
	NCR_ATTR_LIMITS = 60,		/* struct ncr_key_limits */

	__NCR_ATTR_END
};

#define NCR_ATTR_MAX (__NCR_ATTR_END - 1)

/* Key types, with their sizes in bits and their components. */
enum ncr_type {
	/* SECRET is the key's bytes. */
	NCR_TYPE_GENERIC = 1,		/* for HMAC and HKDF: 128 to 8192, or less if imported */
	NCR_TYPE_AES = 2,		/* 128, 192, 256 */
	NCR_TYPE_CHACHA20 = 3,		/* 256 */
	NCR_TYPE_DES3 = 4,		/* legacy: 192 */
	NCR_TYPE_CAMELLIA = 5,		/* legacy: 128, 192, 256 */
	NCR_TYPE_RC4 = 6,		/* legacy: 128 to 2048, or from 40 if imported */

	/*
	 * 2040 to 8192, or from 1024 as legacy. RSA_N and RSA_E are public. A private
	 * key needs RSA_E, RSA_D, RSA_P and RSA_Q. Each prime has at least a quarter
	 * of the bits, and RSA_P to RSA_QINV are as wide as the larger one.
	 */
	NCR_TYPE_RSA = 7,

	/* SECRET is a number. PUBLIC is an uncompressed point: 4, x, y. */
	NCR_TYPE_EC_P256 = 8,
	NCR_TYPE_EC_P384 = 9,
	NCR_TYPE_EC_P521 = 10,

	/* SECRET and PUBLIC are 32 bytes each, as in RFC 8032 and RFC 7748. */
	NCR_TYPE_ED25519 = 11,
	NCR_TYPE_X25519 = 12,

	/*
	 * Legacy: 1024, 2048 or 3072, with a DOMAIN_Q of 160, 224 or 256 bits.
	 * SECRET and PUBLIC are numbers. The caller always supplies DOMAIN_P,
	 * DOMAIN_Q and DOMAIN_G.
	 */
	NCR_TYPE_DSA = 13,

	/*
	 * The groups of RFC 7919 and RFC 3526. SECRET and PUBLIC are numbers,
	 * and replies carry DOMAIN_P and DOMAIN_G. In a request, NCR_TYPE_DH
	 * stands for whichever group has that DOMAIN_P.
	 */
	NCR_TYPE_DH = 14,
	NCR_TYPE_DH_FFDHE2048 = 15,
	NCR_TYPE_DH_FFDHE3072 = 16,
	NCR_TYPE_DH_FFDHE4096 = 17,
	NCR_TYPE_DH_MODP2048 = 18,
	NCR_TYPE_DH_MODP3072 = 19,
	NCR_TYPE_DH_MODP4096 = 20,

	/*
	 * Since version 2. SECRET is the seed: 32 bytes in FIPS 204, and 64, d and then z,
	 * in FIPS 203. PUBLIC is as those standards encode it, and BITS is its length.
	 */
	NCR_TYPE_ML_DSA_44 = 21,
	NCR_TYPE_ML_DSA_65 = 22,
	NCR_TYPE_ML_DSA_87 = 23,
	NCR_TYPE_ML_KEM_768 = 24,
	NCR_TYPE_ML_KEM_1024 = 25,
};

enum ncr_class {
	NCR_CLASS_SECRET = 1,
	NCR_CLASS_PRIVATE = 2,		/* holds its public half too */
	NCR_CLASS_PUBLIC = 3,
};

/*
 * Sessions and NCRIO_KEY_DERIVE take general keys only. The last three purposes
 * are for keys that only the kernel uses. Such a key is generated or imported,
 * and can be sealed. It takes no flag but NCR_KEY_GROUP.
 */
enum ncr_purpose {
	NCR_PURPOSE_GENERAL = 0,
	NCR_PURPOSE_WRAPPING = 1,	/* AES or RSA; never exportable */
	NCR_PURPOSE_HOST = 2,		/* a private X25519 key, for token sessions */
	NCR_PURPOSE_DIRECTORY = 3,	/* AES-256: the KEK of a volume with no token */
	NCR_PURPOSE_NETAUTH = 4,	/* a private Ed25519 key, for netauth.ko */
};

/*
 * A gated key is a private key, general or for netauth, that works only while its
 * owner's token is present. It is never exportable, wrappable or for a group, and
 * its owner never changes. Making one needs the token. Loading, describing, copying
 * and sealing it do not, nor does using its public half. Its handles and sessions
 * work again when the token returns, unless it left in the middle of a final call.
 */
enum ncr_gate {
	NCR_GATE_NONE = 0,
	NCR_GATE_TOKEN = 1,
};

enum ncr_origin {
	NCR_ORIGIN_GENERATED = 1,
	NCR_ORIGIN_IMPORTED = 2,
	NCR_ORIGIN_UNWRAPPED = 3,
	NCR_ORIGIN_DERIVED = 4,
};

/*
 * Operation flags, in four groups. A key has only those that its type and class
 * can serve. It has the purpose wrapping if and only if it has a flag from the
 * last group, and then has none from the others. A generic key signs or derives.
 * An AES key with flags from the first two groups has ENCRYPT, DECRYPT and SIGN.
 * The administrator may confine new keys to one group: EPERM.
 *
 * A cipher that encrypts with the caller's IV decrypts too. So a secret key with
 * ENCRYPT needs DECRYPT, and one with DECRYPT alone is refused CTR and RC4: EPERM.
 */
#define NCR_KEY_ENCRYPT		(1U << 0)
#define NCR_KEY_DECRYPT		(1U << 1)

#define NCR_KEY_SIGN		(1U << 2)
#define NCR_KEY_VERIFY		(1U << 3)

#define NCR_KEY_DERIVE		(1U << 4)

#define NCR_KEY_WRAP		(1U << 5)
#define NCR_KEY_UNWRAP		(1U << 6)

/* Since version 2. An ML-KEM key has these two, and no other key has. */
#define NCR_KEY_ENCAPSULATE	(1U << 12)
#define NCR_KEY_DECAPSULATE	(1U << 13)

/* Policy flags. */
#define NCR_KEY_EXPORTABLE	(1U << 8)
#define NCR_KEY_WRAPPABLE	(1U << 9)
/* General secret keys only; not with DERIVE, nor above 512 bits with SIGN or VERIFY. */
#define NCR_KEY_HASHABLE	(1U << 10)
#define NCR_KEY_GROUP		(1U << 11)	/* the key's group may use it too */
#define NCR_KEY_AUDITED		(1U << 14)	/* since version 2: every use is logged */

/* History flags. The kernel adds them, and nothing takes them away. */
#define NCR_KEY_EXTERNAL	(1U << 16)	/* its value came from outside */
#define NCR_KEY_WAS_EXPORTABLE	(1U << 17)	/* it came from a key that was */
#define NCR_KEY_WAS_WRAPPABLE	(1U << 18)
/* Since version 2. A wrapping key whose value an ordinary user may know. It wraps only bare. */
#define NCR_KEY_UNTRUSTED	(1U << 19)

enum ncr_operation {
	NCR_OP_ENCRYPT = 1,
	NCR_OP_DECRYPT = 2,
	NCR_OP_SIGN = 3,		/* signatures and MACs */
	NCR_OP_VERIFY = 4,
	NCR_OP_DIGEST = 5,		/* takes no key */
};

enum ncr_hash {
	NCR_HASH_MD5 = 1,		/* legacy */
	NCR_HASH_SHA1 = 2,		/* legacy in signatures */
	NCR_HASH_SHA224 = 3,
	NCR_HASH_SHA256 = 4,
	NCR_HASH_SHA384 = 5,
	NCR_HASH_SHA512 = 6,
	NCR_HASH_SHA3_224 = 7,
	NCR_HASH_SHA3_256 = 8,
	NCR_HASH_SHA3_384 = 9,
	NCR_HASH_SHA3_512 = 10,
};

/* Algorithms, with the attributes that each takes; those in brackets are optional. */
enum ncr_algorithm {
	NCR_ALG_DIGEST = 1,		/* HASH */
	NCR_ALG_HMAC = 2,		/* HASH [TAG_LEN, from 8] */
	NCR_ALG_AES_CMAC = 3,		/* [TAG_LEN, from 8] */

	/*
	 * ECB and CBC give out whole blocks, and CTR and RC4 all that they get.
	 * CBC_PAD is PKCS#7: decryption holds back its last block until the
	 * final call, and needs room there for all of it but one byte.
	 */
	NCR_ALG_AES_ECB = 4,
	NCR_ALG_AES_CBC = 5,		/* IV */
	NCR_ALG_AES_CBC_PAD = 6,	/* IV */
	NCR_ALG_AES_CTR = 7,		/* IV [COUNTER_BITS] */
	NCR_ALG_DES3_ECB = 8,
	NCR_ALG_DES3_CBC = 9,
	NCR_ALG_DES3_CBC_PAD = 10,
	NCR_ALG_DES3_CTR = 11,
	NCR_ALG_CAMELLIA_ECB = 12,
	NCR_ALG_CAMELLIA_CBC = 13,
	NCR_ALG_CAMELLIA_CBC_PAD = 14,
	NCR_ALG_CAMELLIA_CTR = 15,
	NCR_ALG_RC4 = 16,

	/*
	 * The tag follows the ciphertext. Encryption streams. Decryption holds
	 * its whole input, and gives out nothing until the tag is checked.
	 */
	NCR_ALG_AES_GCM = 17,		/* IV [AAD] [TAG_LEN, from 12] */
	NCR_ALG_CHACHA20_POLY1305 = 18,	/* IV of 12 bytes [AAD] */

	/*
	 * Without HASH the input is signed as it is: a DigestInfo for PKCS#1, a
	 * digest for ECDSA and DSA. Those two give r and s at full width.
	 */
	NCR_ALG_RSA_PKCS1 = 19,		/* [HASH [PREHASHED]] */
	NCR_ALG_RSA_PSS = 20,		/* HASH [PREHASHED] [MGF_HASH] [SALT_LEN] */
	NCR_ALG_ECDSA = 21,		/* [HASH [PREHASHED]] */
	NCR_ALG_DSA = 22,		/* [HASH [PREHASHED]] */
	NCR_ALG_ED25519 = 23,		/* holds its whole input */

	/*
	 * Decryption needs room for the longest message. With bad padding,
	 * PKCS#1 v1.5 succeeds and gives a pseudo-random message.
	 */
	NCR_ALG_RSA_PKCS1_CRYPT = 24,
	NCR_ALG_RSA_OAEP = 25,		/* HASH [MGF_HASH] [LABEL]; wraps too */

	/* For NCRIO_KEY_DERIVE. */
	NCR_ALG_DH = 26,		/* PEER */
	NCR_ALG_ECDH = 27,		/* PEER */
	NCR_ALG_X25519 = 28,		/* PEER */
	NCR_ALG_HKDF = 29,		/* HASH [SALT] [INFO] */
	NCR_ALG_HKDF_EXTRACT = 30,	/* HASH [SALT] */
	NCR_ALG_HKDF_EXPAND = 31,	/* HASH [INFO] */

	/* For NCRIO_KEY_WRAP and NCRIO_KEY_UNWRAP. */
	NCR_ALG_AES_KW = 32,		/* RFC 3394; [IV of 8 bytes] */
	NCR_ALG_AES_KWP = 33,		/* RFC 5649 */

	/* Takes an AES key, and gives out its input unchanged. For measuring, and so legacy. */
	NCR_ALG_NULL = 34,

	/*
	 * Since version 2. Pure, hedged ML-DSA, whose message streams. LABEL is the
	 * context. With PREHASHED the input is the 64 bytes of mu, and there is no LABEL.
	 */
	NCR_ALG_ML_DSA = 35,		/* [LABEL] [PREHASHED] */

	/*
	 * For NCRIO_KEY_DERIVE, and a new key of 256 bits. A forged ciphertext
	 * gives no error, but a key that its sender cannot know.
	 */
	NCR_ALG_ML_KEM_ENCAPSULATE = 36, /* OUTPUT, which gets the ciphertext as attribute PEER */
	NCR_ALG_ML_KEM_DECAPSULATE = 37, /* PEER */
};

/* Whether a token is present, and if not, why. */
enum ncr_token_state {
	NCR_TOKEN_PRESENT = 1,
	NCR_TOKEN_AWAY = 2,		/* it does not answer */
	NCR_TOKEN_NO_RELAY = 3,
	NCR_TOKEN_HELD = 4,		/* by NCRIO_TOKEN_LOCK */
	NCR_TOKEN_SUSPENDED = 5,	/* this host is going to sleep */
	NCR_TOKEN_UNTRUSTED = 6,	/* its certificate is foreign or out of date */
	NCR_TOKEN_REMOVED = 7,		/* the last event of a token */

	/* What the token itself says: see enum ncr_wire_state. */
	NCR_TOKEN_LOCKED = 8,
	NCR_TOKEN_UNAPPROVED = 9,
	NCR_TOKEN_UNBOUND = 10,
	NCR_TOKEN_REVOKED = 11,
	NCR_TOKEN_BAD_HOST_CERT = 12,
};

/* Keys and plaintext are still being wiped, after the end of a session or a lease. */
#define NCR_TOKEN_SECURING	(1U << 0)
/* Since version 2. It is away, and its relay says that nothing can reach it. */
#define NCR_TOKEN_UNREACHABLE	(1U << 1)
/* Since version 2. It was made by NCRIO_TOKEN_LEND, and in the second case with NCR_LOAN_STAYS. */
#define NCR_TOKEN_LENT		(1U << 2)
#define NCR_TOKEN_STAYS		(1U << 3)

/* A token as it was just after a change of its state, its flags or its leased KEKs. */
struct ncr_token_event {
	__u32 token;
	__u32 uid;
	__u32 state;			/* enum ncr_token_state */
	__u32 flags;			/* NCR_TOKEN_SECURING and those beside it */
	__u32 kek_count;
	__u32 leased_count;
};

struct ncr_token_status {
	struct ncr_token_event now;
	__aligned_u64 state_ms;		/* how long it has been in this state */

	/* Counts since it was enrolled. */
	__aligned_u64 sessions;		/* times that it became present */
	__aligned_u64 polls;		/* sent */
	__aligned_u64 answers;		/* polls that were answered */
	__aligned_u64 requests;		/* other than polls */
	__aligned_u64 retries;		/* of those */
	__aligned_u64 dropped;		/* datagrams that were malformed, forged or replayed */

	__u8 key[NCR_WIRE_KEY_SIZE];
	__u8 host_key[NCR_WIRE_KEY_SIZE];
	__u8 handshake_hash[NCR_WIRE_HASH_SIZE];	/* zeros if there is no session */
	char name[NCR_WIRE_NAME_SIZE];	/* from its certificate; empty until it has answered */
	struct ncr_wire_lease keks[NCR_WIRE_MAX_KEKS];	/* the first @now.kek_count */

	/* Since version 2. The certificates' last seconds since 1970, or zero if unknown. */
	__aligned_u64 expires;
	__aligned_u64 host_expires;
	__aligned_u64 reserved[6];	/* zero */
};

#define NCR_MAX_LOAN_SECONDS	2592000		/* 30 days */

struct ncr_lent_kek {
	struct ncr_kek_info info;
	__u8 key[NCR_WIRE_KEY_SIZE];
};

/* The token is the one with @key, and stays enrolled, as away, between its loans. */
#define NCR_LOAN_STAYS		(1U << 0)
/* The loan also ends, within half a second, when @device hangs up. */
#define NCR_LOAN_DEVICE		(1U << 1)

/**
 * struct ncr_loan_request - for NCRIO_TOKEN_LEND, since version 2
 * @seconds: how long it lasts
 * @count: of @keks; the rest are ignored. A token that stays may get none. With a device
 *	   it is then NCR_TOKEN_LOCKED, and without one it is only enrolled.
 * @flags: NCR_LOAN_*
 * @device: a descriptor of a character device
 * @key: names a token that stays
 * @expires: for the token's status
 * @reserved: zero
 * @name: the token's
 * @keks: what is lent
 */
struct ncr_loan_request {
	__u32 seconds;
	__u32 count;
	__u32 flags;
	__s32 device;
	__u8 key[NCR_WIRE_KEY_SIZE];
	__aligned_u64 expires;
	__aligned_u64 reserved;
	char name[NCR_WIRE_NAME_SIZE];
	struct ncr_lent_kek keks[NCR_WIRE_MAX_KEKS];
};

#define NCR_IOC_MAGIC		0xb9
#define NCR_IOC(nr)		_IOW(NCR_IOC_MAGIC, nr, struct ncr_call)

/* No argument. Returns the module's NCR_ABI_VERSION. */
#define NCRIO_VERSION		_IO(NCR_IOC_MAGIC, 0x80)

/*
 * No argument. Returns a new close-on-exec descriptor that has this one's keys
 * under the same handles, and none of its sessions. A child calls this after
 * fork() so that what it opens and closes is its own.
 */
#define NCRIO_CLONE		_IO(NCR_IOC_MAGIC, 0x81)

/* OUTPUT. Writes the attributes from MASTER_IDS to USED_SESSIONS, and SEPARATE_USES. */
#define NCRIO_STATUS		NCR_IOC(0x82)

/*
 * MASTER_KEYS. For the administrator. Replaces the loaded master keys, whose
 * first must be somewhere in the new list. The others only open older blobs.
 */
#define NCRIO_MASTER_KEY_SET	NCR_IOC(0x83)

/*
 * The calls that make a key return its handle, and take a policy:
 *   FLAGS [PURPOSE] [GATE] [OWNER] [GROUP] [CGROUP] [LIMITS]
 * The owner and group are the caller's effective ids if absent. Only the
 * administrator names another owner, or a group that is not the caller's.
 * The last two are since version 2, and bind each use of the secret. Only tasks
 * in or below CGROUP, and the administrator, may use it. An empty one is none.
 */

/* policy, TYPE [BITS]. Makes a secret key; BITS is the type's usual size if absent. */
#define NCRIO_KEY_GENERATE	NCR_IOC(0x84)

/* policy, TYPE [BITS] [RSA_E] [RSA_PSS] [DOMAIN_*]. Makes a private key. */
#define NCRIO_KEY_GENERATE_PAIR	NCR_IOC(0x85)

/*
 * policy, TYPE, components [RSA_PSS]. The key is public if it has no secret component.
 * Whatever follows from the secret ones is computed again, and compared if given.
 */
#define NCRIO_KEY_IMPORT	NCR_IOC(0x86)

/*
 * KEY [any of the policy]. What is absent stays as it is. Flags can only be
 * dropped, but the administrator may change OWNER, GROUP and NCR_KEY_GROUP.
 * Anyone may add NCR_KEY_AUDITED and narrow CGROUP and LIMITS, and only the
 * administrator may do the opposite.
 */
#define NCRIO_KEY_COPY		NCR_IOC(0x87)

/*
 * policy, KEY, ALGORITHM and its attributes, TYPE [BITS]. Makes a secret key of
 * at least 128 bits; an agreement keeps the last BITS of its result. If BITS is
 * absent, a generic key is as long as that result or as one HKDF block.
 *
 * Unless HKDF's parent is exportable, the new key is neither exportable nor
 * hashable, and is wrappable or for the group only if the parent is. It then
 * either comes from NCR_ALG_HKDF_EXTRACT and only derives, or does not derive.
 */
#define NCRIO_KEY_DERIVE	NCR_IOC(0x88)

/* KEY. The key is wiped when its last handle and session are gone. */
#define NCRIO_KEY_CLOSE		NCR_IOC(0x89)

/*
 * KEY, OUTPUT. Writes the attributes from TYPE to ORIGIN, the public components,
 * and any RSA_PSS, CGROUP and LIMITS.
 */
#define NCRIO_KEY_INFO		NCR_IOC(0x8a)

/* KEY, OUTPUT. Writes the secret components too, if the key is exportable. */
#define NCRIO_KEY_EXPORT	NCR_IOC(0x8b)

/*
 * KEY or INPUT, WRAPPING_KEY, ALGORITHM and its attributes, OUTPUT. Encrypts a
 * wrappable KEY together with its type and flags. An ordinary user must own it,
 * and it must have no cgroup, limits or NCR_KEY_AUDITED. Since version 2, INPUT
 * is an exported secret or PKCS#8, and is wrapped bare, as other products do.
 */
#define NCRIO_KEY_WRAP		NCR_IOC(0x8c)

/*
 * INPUT, WRAPPING_KEY, ALGORITHM and its attributes [TYPE] [any of the policy].
 * A KEY from NCRIO_KEY_WRAP has the flags that it had, or fewer; TYPE must match
 * if given, and PURPOSE always. A bare key needs TYPE and FLAGS, and is external.
 * For a pair it is PKCS#8, and any NIST curve's TYPE stands for all three. An
 * ordinary user can make it exportable only under a wrapping key that is
 * NCR_KEY_UNTRUSTED, or AES and generated: any other may guard others' secrets.
 */
#define NCRIO_KEY_UNWRAP	NCR_IOC(0x8d)

/* KEY, OUTPUT. Seals the key, with all that is known of it, under the master key. */
#define NCRIO_KEY_STORAGE_WRAP	NCR_IOC(0x8e)

/* INPUT. Opens a sealed key that the caller may use, and returns its handle. */
#define NCRIO_KEY_STORAGE_UNWRAP NCR_IOC(0x8f)

/*
 * INPUT, OUTPUT. Seals a sealed key again, unchanged, under the first master key.
 * The administrator may do so even with a key that it could not open.
 */
#define NCRIO_KEY_STORAGE_REWRAP NCR_IOC(0x90)

/* OPERATION, ALGORITHM and its attributes [KEY]. Returns a session handle. */
#define NCRIO_SESSION_INIT	NCR_IOC(0x91)

/*
 * SESSION [INPUT or INPUT_KEY] [OUTPUT]. The session stays as it was after ERANGE,
 * and after any error that NCR_CALL_MEASURE would give too. Any other error ends it.
 */
#define NCRIO_SESSION_UPDATE	NCR_IOC(0x92)

/* SESSION [INPUT or INPUT_KEY] [OUTPUT] [SIGNATURE]. Ends it, but for those errors. */
#define NCRIO_SESSION_FINAL	NCR_IOC(0x93)

/* The attributes of NCRIO_SESSION_INIT and NCRIO_SESSION_FINAL: both in one call. */
#define NCRIO_SESSION_ONCE	NCR_IOC(0x94)

/* SESSION. Ends it with no result. */
#define NCRIO_SESSION_ABORT	NCR_IOC(0x95)

/*
 * OUTPUT, and KEY or INPUT. Writes the descriptor of a new KEK set, and then one
 * wrapped directory key of 40 bytes: see Documentation/kek-sets.md. KEY has the
 * purpose directory. INPUT is 1 to 8 of struct ncr_kek_ref, on the caller's token.
 */
#define NCRIO_KEK_SET_CREATE	NCR_IOC(0x96)

/*
 * OWNER, PEER, KEY, CERTIFICATE, DOMAIN_KEY. For the administrator. Enrols the
 * token whose static key is PEER for the user OWNER, unless that is done already.
 * KEY has the purpose host, and CERTIFICATE is its own: EKEYREJECTED if not.
 *
 * Returns a close-on-exec descriptor for the relay. Each read() gives one datagram
 * for the token, and needs room for NCR_WIRE_MAX_DATAGRAM. Each write() takes one
 * from the token, and succeeds even if that is dropped. Both give ENXIO, and poll()
 * POLLHUP, once the token is removed. Closing it ends the session; the enrolment stays.
 */
#define NCRIO_TOKEN_ATTACH	NCR_IOC(0x97)

/* TOKEN. For the administrator. Ends its session and enrolment, and returns when secured. */
#define NCRIO_TOKEN_REMOVE	NCR_IOC(0x98)

/*
 * OUTPUT [TOKEN]. Writes the struct ncr_token_status of the first token whose
 * number is TOKEN or above, or nothing. Only the administrator sees other users'.
 */
#define NCRIO_TOKEN_STATUS	NCR_IOC(0x99)

/*
 * No attributes. Returns a close-on-exec descriptor to poll, from which read() gives
 * whole struct ncr_token_event, for the tokens that the caller can see now or later.
 * A reader that falls 64 events behind loses the oldest.
 */
#define NCRIO_TOKEN_WATCH	NCR_IOC(0x9a)

/*
 * [OWNER]. Ends the sessions of the caller's tokens, and starts none until
 * NCRIO_TOKEN_UNLOCK. Returns when secured. Only the administrator names another user.
 */
#define NCRIO_TOKEN_LOCK	NCR_IOC(0x9b)

/* [OWNER]. Lets sessions start again, and does not wait for them. */
#define NCRIO_TOKEN_UNLOCK	NCR_IOC(0x9c)

/* TOKEN, OUTPUT. For its user or the administrator. Asks it for its struct ncr_kek_info. */
#define NCRIO_TOKEN_LIST_KEKS	NCR_IOC(0x9d)

/*
 * TOKEN, INPUT, OUTPUT. For the administrator. Sends the token an attestation message
 * and writes its reply; each has at most NCR_WIRE_MAX_MESSAGE bytes. It is served at
 * most once, and may have been served even if the call fails, with ERANGE too.
 */
#define NCRIO_TOKEN_ATTEST	NCR_IOC(0x9e)

/*
 * Since version 2. TOKEN, OUTPUT. For its user or the administrator. Asks it for
 * its struct ncr_token_terms. EOPNOTSUPP if the token is too old to say.
 */
#define NCRIO_TOKEN_TERMS	NCR_IOC(0x9f)

/*
 * Since version 2. OWNER, INPUT. For the administrator. Enrols a token that has no
 * device, from a struct ncr_loan_request, and returns its number. It is present until
 * its time is up, NCRIO_TOKEN_LOCK or a suspend. Then its KEKs are wiped, and it is removed.
 * A token that stays is not. For that, a loan replaces the last, and gives ENOMEDIUM while
 * the token is locked out, or EBUSY if the token has a relay.
 */
#define NCRIO_TOKEN_LEND	NCR_IOC(0xa0)

/* Since version 2. KEY, OUTPUT. Writes its struct ncr_key_usage. */
#define NCRIO_KEY_USAGE		NCR_IOC(0xa1)

/* Since version 2. On a relay's descriptor. The argument is 0 or 1: see NCR_TOKEN_UNREACHABLE. */
#define NCRIO_RELAY_REACHABLE	_IO(NCR_IOC_MAGIC, 0xb0)
/* Since version 2. On the same. Returns the low 31 bits of the status's @dropped. */
#define NCRIO_RELAY_DROPPED	_IO(NCR_IOC_MAGIC, 0xb1)

#endif /* _UAPI_LINUX_NCR_H */
