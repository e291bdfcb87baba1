/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef NCR_PKCS11_OPERATION_H
#define NCR_PKCS11_OPERATION_H

#include "request.h"

struct p11_session;

/* A session has one of these for each enum ncr_operation. All zeros when it is not active. */
struct operation {
	enum ncr_operation kind;
	struct request request;
	int kernel;		/* the kernel's session, from the first call on a part */
	bool in_parts;		/* some part has been taken */
	bool lost;		/* the kernel's session stayed with the parent process */
	uint8_t *held;		/* the last part's plaintext, which did not fit the buffer */
	size_t held_len;
	uint8_t *signature;	/* from C_VerifySignatureInit(), with the length that the key gives */
};

#define OPERATION_COUNT NCR_OP_DIGEST

/* Ends the operations that @functions name with CKF_ENCRYPT and the like. */
void operation_cancel(struct p11_session *session, CK_FLAGS functions);
bool operation_any(const struct p11_session *session);
/* For the child of fork(). Calls nothing. */
void operation_inherit(struct p11_session *session);

/* The caller's input, and its buffer for the output with the standard's in-and-out length. */
struct io {
	const CK_BYTE *in;
	CK_ULONG len;
	CK_BYTE *out;
	CK_ULONG *room;
};

enum step {
	STEP_ONCE,
	STEP_UPDATE,
	STEP_FINAL,
};

/* A NULL @mechanism cancels. */
CK_RV operation_init(struct p11_session *session, enum ncr_operation kind,
		     const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key);
/* A step that has output. */
CK_RV operation_produce(struct p11_session *session, enum ncr_operation kind, enum step step,
			struct io io);
/* A part that has none. */
CK_RV operation_absorb(struct p11_session *session, enum ncr_operation kind, const CK_BYTE *in,
		       CK_ULONG len);
CK_RV operation_absorb_key(struct p11_session *session, CK_OBJECT_HANDLE key);
/* STEP_ONCE or STEP_FINAL of a verification. */
CK_RV operation_verify(struct p11_session *session, enum step step, struct io io,
		       const CK_BYTE *sig, CK_ULONG sig_len);
/* The same for 3.2's verification, where the signature comes at the start. */
CK_RV operation_expect(struct p11_session *session, const CK_MECHANISM *mechanism,
		       CK_OBJECT_HANDLE key, const CK_BYTE *sig, CK_ULONG sig_len);
CK_RV operation_verify_expected(struct p11_session *session, enum step step, struct io io);

#endif /* NCR_PKCS11_OPERATION_H */
