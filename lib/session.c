// SPDX-License-Identifier: LGPL-2.1-or-later
/* Operations, in one call or in several. Each function is one ioctl. */
#include "request.h"

static void request_for_operation(struct request *req, struct ncr *ncr, enum ncr_operation op,
				  int key, const struct ncr_params *params)
{
	request_init(req, ncr);
	request_put_u32(req, NCR_ATTR_OPERATION, op);
	if (key)
		request_put_handle(req, NCR_ATTR_KEY, key);
	request_put_params(req, params);
}

static void request_for_session(struct request *req, struct ncr *ncr, int session)
{
	request_init(req, ncr);
	request_put_handle(req, NCR_ATTR_SESSION, session);
}

static ssize_t session_transform(struct request *req, unsigned long command, const void *in,
				 size_t len, void *out, size_t room)
{
	if (len)
		request_put_buffer(req, NCR_ATTR_INPUT, in, len);
	if (out)
		request_put_output(req, out, room);
	else
		req->call.flags = NCR_CALL_MEASURE;
	return request_send(req, command);
}

ssize_t ncr_once(struct ncr *ncr, enum ncr_operation op, int key, const struct ncr_params *params,
		 const void *in, size_t len, void *out, size_t room)
{
	struct request req;

	request_for_operation(&req, ncr, op, key, params);
	return session_transform(&req, NCRIO_SESSION_ONCE, in, len, out, room);
}

int ncr_verify(struct ncr *ncr, int key, const struct ncr_params *params,
	       const void *in, size_t len, const void *sig, size_t sig_len)
{
	struct request req;

	request_for_operation(&req, ncr, NCR_OP_VERIFY, key, params);
	request_put_buffer(&req, NCR_ATTR_INPUT, in, len);
	request_put(&req, NCR_ATTR_SIGNATURE, sig, sig_len);
	return request_send(&req, NCRIO_SESSION_ONCE);
}

int ncr_session_init(struct ncr *ncr, enum ncr_operation op, int key,
		     const struct ncr_params *params)
{
	struct request req;

	request_for_operation(&req, ncr, op, key, params);
	return request_get_handle(&req, NCRIO_SESSION_INIT, HANDLE_SESSION);
}

int ncr_session_absorb(struct ncr *ncr, int session, const void *in, size_t len)
{
	struct request req;

	request_for_session(&req, ncr, session);
	request_put_buffer(&req, NCR_ATTR_INPUT, in, len);
	return request_send(&req, NCRIO_SESSION_UPDATE);
}

int ncr_session_absorb_key(struct ncr *ncr, int session, int key)
{
	struct request req;

	request_for_session(&req, ncr, session);
	request_put_handle(&req, NCR_ATTR_INPUT_KEY, key);
	return request_send(&req, NCRIO_SESSION_UPDATE);
}

ssize_t ncr_session_update(struct ncr *ncr, int session, const void *in, size_t len,
			   void *out, size_t room)
{
	struct request req;

	request_for_session(&req, ncr, session);
	return session_transform(&req, NCRIO_SESSION_UPDATE, in, len, out, room);
}

ssize_t ncr_session_final(struct ncr *ncr, int session, const void *in, size_t len,
			  void *out, size_t room)
{
	struct request req;

	request_for_session(&req, ncr, session);
	return session_transform(&req, NCRIO_SESSION_FINAL, in, len, out, room);
}

int ncr_session_verify(struct ncr *ncr, int session, const void *sig, size_t sig_len)
{
	struct request req;

	request_for_session(&req, ncr, session);
	request_put(&req, NCR_ATTR_SIGNATURE, sig, sig_len);
	return request_send(&req, NCRIO_SESSION_FINAL);
}

int ncr_session_abort(struct ncr *ncr, int session)
{
	struct request req;

	request_for_session(&req, ncr, session);
	return request_send(&req, NCRIO_SESSION_ABORT);
}
