// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Requests to the kernel. Attributes are laid out in place, since a struct
 * nl_msg would cost a zeroed page for each signature and is freed unwiped.
 */
#include <netlink/attr.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "error.h"
#include "params.h"
#include "request.h"
#include "secret.h"

void request_init(struct request *req, struct ncr *ncr)
{
	req->ncr = ncr;
	req->error = connection_ready(ncr);
	req->call = (struct ncr_call){ .size = sizeof(req->call) };
}

void request_put(struct request *req, uint32_t attr, const void *data, size_t len)
{
	size_t used = req->call.size - sizeof(req->call);
	uint8_t *at = req->attrs + used;
	struct nlattr head = { .nla_len = NLA_HDRLEN + len, .nla_type = attr };
	size_t size = NLA_ALIGN(NLA_HDRLEN + len);

	if (req->error)
		return;
	if (attr != head.nla_type) {
		req->error = fail(EOPNOTSUPP, "attribute %u is unknown", attr);
	} else if (len > NCR_MAX_CALL || size > sizeof(req->attrs) - used) {
		req->error = fail(E2BIG, "the request is larger than %d bytes", NCR_MAX_CALL);
	} else if (len && !data) {
		req->error = fail(EFAULT, "a value is NULL");
	} else {
		memset(at + size - NLA_ALIGNTO, 0, NLA_ALIGNTO);
		memcpy(at, &head, sizeof(head));
		secret_copy(at + NLA_HDRLEN, data, len);
		req->call.size += size;
	}
}

void request_put_u32(struct request *req, enum ncr_attr attr, uint32_t value)
{
	request_put(req, attr, &value, sizeof(value));
}

void request_put_handle(struct request *req, enum ncr_attr attr, int handle)
{
	enum handle_kind kind = attr == NCR_ATTR_SESSION ? HANDLE_SESSION : HANDLE_KEY;

	request_put_u32(req, attr, handle_to_kernel(req->ncr, kind, handle));
}

void request_put_buffer(struct request *req, enum ncr_attr attr, const void *data, size_t len)
{
	struct ncr_buffer buffer = { .addr = (uintptr_t)data, .len = len };

	request_put(req, attr, &buffer, sizeof(buffer));
}

void request_put_output(struct request *req, void *data, size_t room)
{
	struct ncr_buffer buffer = { .addr = (uintptr_t)data, .len = room };

	request_put(req, NCR_ATTR_OUTPUT, &buffer, sizeof(buffer));
}

void request_put_params(struct request *req, const struct ncr_params *params)
{
	if (!req->error)
		req->error = params_check(params);
	if (req->error)
		return;
	params_for_each(param, params) {
		if (param->type == NCR_ATTR_AAD)
			request_put_buffer(req, param->type, param->data, param->len);
		else
			request_put(req, param->type, param->data, param->len);
	}
}

int request_send(struct request *req, unsigned long command)
{
	char reason[NCR_REASON_SIZE];
	int ret = req->error;

	if (!ret) {
		reason[0] = '\0';
		req->call.reason = (uintptr_t)reason;
		ret = ioctl(req->ncr->fd, command, &req->call);
		req->call.reason = 0;
		if (ret < 0)
			ret = connection_failed(req->ncr, reason);
	}
	explicit_bzero(req->attrs, req->call.size - sizeof(req->call));
	return ret;
}

int request_get_handle(struct request *req, unsigned long command, enum handle_kind kind)
{
	return handle_from_kernel(req->ncr, kind, request_send(req, command));
}

ssize_t request_get_bytes(struct request *req, unsigned long command, uint8_t **out)
{
	uint8_t *reply = malloc(NCR_MAX_CALL);
	ssize_t ret;
	int len;

	*out = NULL;
	if (!reply)
		req->error = fail_memory();
	request_put_output(req, reply, NCR_MAX_CALL);
	len = request_send(req, command);
	if (len < 0 || !reply) {
		ncr_free(reply);
		return len;
	}
	ret = secret_dup(reply, len, out);
	explicit_bzero(reply, len);
	free(reply);
	return ret;
}

int request_get_params(struct request *req, unsigned long command, struct ncr_params **out)
{
	uint8_t *reply;
	ssize_t len = request_get_bytes(req, command, &reply);
	int ret;

	*out = NULL;
	ret = len < 0 ? (int)len : params_parse(reply, len, out);
	ncr_free(reply);
	return ret;
}
