// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Encryption, decryption, signing, verification and digests, with the standard's
 * rules on lengths and on when an operation ends. A single-part operation is one
 * ioctl: the kernel gets a session only once the input comes in parts.
 */
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "module.h"
#include "output.h"
#include "parameter.h"
#include "session.h"

static const CK_FLAGS function_of[] = {
	[NCR_OP_ENCRYPT] = CKF_ENCRYPT,
	[NCR_OP_DECRYPT] = CKF_DECRYPT,
	[NCR_OP_SIGN] = CKF_SIGN,
	[NCR_OP_VERIFY] = CKF_VERIFY,
	[NCR_OP_DIGEST] = CKF_DIGEST,
};

/* Returns @rv. */
static CK_RV operation_end(struct operation *op, CK_RV rv)
{
	if (op->kernel)
		ncr_session_abort(module_ncr(), op->kernel);
	ncr_free(op->held);
	ncr_free(op->signature);
	request_clear(&op->request);
	*op = (struct operation){};
	return rv;
}

/* The session's operation of this kind, which is active if its own @kind is set. */
static struct operation *operation_of(struct p11_session *session, enum ncr_operation kind)
{
	struct operation *op = &session->operations[kind - 1];

	if (op->lost)
		operation_end(op, CKR_OK);
	return op;
}

void operation_cancel(struct p11_session *session, CK_FLAGS functions)
{
	for (int i = 0; i < OPERATION_COUNT; i++) {
		if (function_of[session->operations[i].kind] & functions)
			operation_end(&session->operations[i], CKR_OK);
	}
}

bool operation_any(const struct p11_session *session)
{
	for (int i = 0; i < OPERATION_COUNT; i++) {
		if (session->operations[i].kind)
			return true;
	}
	return false;
}

void operation_inherit(struct p11_session *session)
{
	for (int i = 0; i < OPERATION_COUNT; i++) {
		struct operation *op = &session->operations[i];

		op->lost = op->in_parts;
		op->kernel = 0;
	}
}

CK_RV operation_init(struct p11_session *session, enum ncr_operation kind,
		     const CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	struct operation *op = operation_of(session, kind);
	CK_RV rv;

	if (!mechanism)
		return operation_end(op, CKR_OK);
	if (op->kind)
		return CKR_OPERATION_ACTIVE;
	op->kind = kind;
	rv = request_prepare(&op->request, session->slot, function_of[kind], mechanism, key);
	return rv ? operation_end(op, rv) : CKR_OK;
}

static CK_RV operation_code(const struct operation *op, long result)
{
	if (result >= 0)
		return CKR_OK;
	return object_error(op->request.object, result,
			    op->kind == NCR_OP_DECRYPT ? IN_DECRYPT : IN_OPERATION);
}

/* Checks that the operation can take this step with this input, and readies the kernel. */
static CK_RV operation_prepare(struct operation *op, enum step step, const void *in, CK_ULONG len)
{
	int kernel;

	if (!op->kind)
		return CKR_OPERATION_NOT_INITIALIZED;
	if (!in && len)
		return CKR_ARGUMENTS_BAD;
	if ((step == STEP_ONCE && op->in_parts) || (step != STEP_FINAL && op->held))
		return CKR_OPERATION_ACTIVE;
	if (step == STEP_ONCE || op->kernel || op->held)
		return CKR_OK;

	kernel = ncr_session_init(module_ncr(), op->kind, op->request.key, op->request.params);
	if (kernel > 0)
		op->kernel = kernel;
	return operation_code(op, kernel);
}

/* With a NULL @out, does nothing and returns the room that the kernel wants. */
static ssize_t operation_call(struct operation *op, enum step step, const struct io *io, void *out,
			      size_t room)
{
	const struct request *request = &op->request;
	ssize_t result;

	if (!out && op->kind == NCR_OP_SIGN)
		return (ssize_t)parameter_signature_size(request->params, request->object);
	if (step == STEP_ONCE)
		return ncr_once(module_ncr(), op->kind, request->key, request->params, io->in,
				io->len, out, room);
	if (step == STEP_UPDATE)
		return ncr_session_update(module_ncr(), op->kernel, io->in, io->len, out, room);

	result = ncr_session_final(module_ncr(), op->kernel, NULL, 0, out, room);
	if (out && result >= 0)
		op->kernel = 0;
	return result;
}

/* The kernel takes buffers that are the same or apart. Others need a copy of the input. */
static ssize_t call_into_buffer(struct operation *op, enum step step, struct io io)
{
	size_t room = *io.room < NCR_MAX_BUFFER ? *io.room : NCR_MAX_BUFFER;
	uintptr_t in = (uintptr_t)io.in, out = (uintptr_t)io.out;
	CK_BYTE *copy;
	ssize_t result;

	if (in == out || !io.len || (in < out ? out - in >= io.len : in - out >= room))
		return operation_call(op, step, &io, io.out, room);

	copy = io.len <= NCR_MAX_BUFFER ? malloc(io.len) : NULL;
	if (!copy)
		return -ENOMEM;
	io.in = memcpy(copy, io.in, io.len);
	result = operation_call(op, step, &io, io.out, room);
	ncr_free(copy);
	return result;
}

/*
 * The kernel wants room for the longest plaintext that the padding allows, but the
 * caller need only have room for the real one. A single-part decryption can be done
 * again if even that is lacking; the last part of a longer one is held until it fits.
 */
static CK_RV decrypt_aside(struct operation *op, enum step step, const struct io *io, size_t bound)
{
	uint8_t *plain = malloc(bound + 1);
	ssize_t len;
	CK_RV rv;

	if (!plain)
		return CKR_HOST_MEMORY;
	len = operation_call(op, step, io, plain, bound);
	rv = operation_code(op, len) ?: output_array(io->out, io->room, plain, len, 1);
	if (rv == CKR_BUFFER_TOO_SMALL && step == STEP_FINAL) {
		op->held = plain;
		op->held_len = len;
		op->in_parts = true;
	} else {
		ncr_free(plain);
	}
	return rv;
}

static CK_RV produce_operation(struct operation *op, enum step step, const struct io *io)
{
	ssize_t len = -ERANGE;

	if (!io->room)
		return CKR_ARGUMENTS_BAD;
	if (op->held)
		return output_array(io->out, io->room, op->held, op->held_len, 1);
	if (io->out)
		len = call_into_buffer(op, step, *io);
	if (len != -ERANGE) {
		if (len >= 0)
			*io->room = len;
		return operation_code(op, len);
	}

	len = operation_call(op, step, io, NULL, 0);
	if (len < 0)
		return operation_code(op, len);
	if (io->out && op->kind == NCR_OP_DECRYPT && step != STEP_UPDATE)
		return decrypt_aside(op, step, io, len);
	*io->room = len;
	return io->out ? CKR_BUFFER_TOO_SMALL : CKR_OK;
}

/* After a part has been taken, or has failed. */
static CK_RV go_on(struct operation *op, CK_RV rv)
{
	op->in_parts = true;
	return rv ? operation_end(op, rv) : CKR_OK;
}

CK_RV operation_produce(struct p11_session *session, enum ncr_operation kind, enum step step,
			struct io io)
{
	struct operation *op = operation_of(session, kind);
	CK_RV rv = operation_prepare(op, step, io.in, io.len) ?: produce_operation(op, step, &io);

	if (rv == CKR_BUFFER_TOO_SMALL || (!rv && !io.out))
		return rv;
	return step == STEP_UPDATE ? go_on(op, rv) : operation_end(op, rv);
}

CK_RV operation_absorb(struct p11_session *session, enum ncr_operation kind, const CK_BYTE *in,
		       CK_ULONG len)
{
	struct operation *op = operation_of(session, kind);

	return go_on(op, operation_prepare(op, STEP_UPDATE, in, len) ?:
			 operation_code(op, ncr_session_absorb(module_ncr(), op->kernel, in, len)));
}

static CK_RV absorb_key(const struct slot *slot, const struct operation *op, CK_OBJECT_HANDLE handle)
{
	struct object *object scoped_object = NULL;
	CK_RV rv = handle_get_key(slot, handle, CKR_KEY_HANDLE_INVALID, &object);
	int key;

	if (rv)
		return rv;
	if (!(object->flags & NCR_KEY_HASHABLE))
		return CKR_KEY_INDIGESTIBLE;
	return object_key(object, &key) ?:
	       object_error(object, ncr_session_absorb_key(module_ncr(), op->kernel, key),
			    IN_OPERATION);
}

CK_RV operation_absorb_key(struct p11_session *session, CK_OBJECT_HANDLE key)
{
	struct operation *op = operation_of(session, NCR_OP_DIGEST);

	return go_on(op, operation_prepare(op, STEP_UPDATE, NULL, 0) ?:
			 absorb_key(session->slot, op, key));
}

static CK_RV verify_operation(struct operation *op, enum step step, const struct io *io,
			      const CK_BYTE *sig, CK_ULONG sig_len)
{
	const struct request *request = &op->request;
	int err;

	if (!sig && sig_len)
		return CKR_ARGUMENTS_BAD;
	if (sig_len != parameter_signature_size(request->params, request->object))
		return CKR_SIGNATURE_LEN_RANGE;
	if (step == STEP_ONCE)
		return operation_code(op, ncr_verify(module_ncr(), request->key, request->params,
						     io->in, io->len, sig, sig_len));

	err = ncr_session_verify(module_ncr(), op->kernel, sig, sig_len);
	if (!err || err == -EKEYREJECTED)
		op->kernel = 0;
	return operation_code(op, err);
}

CK_RV operation_verify(struct p11_session *session, enum step step, struct io io,
		       const CK_BYTE *sig, CK_ULONG sig_len)
{
	struct operation *op = operation_of(session, NCR_OP_VERIFY);

	return operation_end(op, operation_prepare(op, step, io.in, io.len) ?:
			     verify_operation(op, step, &io, sig, sig_len));
}

static CK_RV keep_signature(struct operation *op, const CK_BYTE *sig, CK_ULONG len)
{
	if (!sig)
		return CKR_ARGUMENTS_BAD;
	if (len != parameter_signature_size(op->request.params, op->request.object))
		return CKR_SIGNATURE_LEN_RANGE;
	op->signature = malloc(len);
	if (!op->signature)
		return CKR_HOST_MEMORY;
	memcpy(op->signature, sig, len);
	return CKR_OK;
}

CK_RV operation_expect(struct p11_session *session, const CK_MECHANISM *mechanism,
		       CK_OBJECT_HANDLE key, const CK_BYTE *sig, CK_ULONG sig_len)
{
	struct operation *op = operation_of(session, NCR_OP_VERIFY);
	CK_RV rv = operation_init(session, NCR_OP_VERIFY, mechanism, key);

	if (rv || !mechanism)
		return rv;
	rv = keep_signature(op, sig, sig_len);
	return rv ? operation_end(op, rv) : CKR_OK;
}

CK_RV operation_verify_expected(struct p11_session *session, enum step step, struct io io)
{
	struct operation *op = operation_of(session, NCR_OP_VERIFY);

	if (!op->signature)
		return CKR_OPERATION_NOT_INITIALIZED;
	return operation_verify(session, step, io, op->signature,
				parameter_signature_size(op->request.params, op->request.object));
}
