// SPDX-License-Identifier: GPL-2.0-only
/* Carrying one call's arguments in, and its results out. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "backend/backend.h"
#include "request.h"

void ncr_request_explain(struct ncr_request *req, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vscnprintf(req->reason, sizeof(req->reason), format, args);
	va_end(args);
}

int ncr_request_span(struct ncr_request *req, enum ncr_attr attr, struct ncr_span *span)
{
	struct ncr_buffer buffer = {};

	if (req->attrs.tb[attr])
		nla_memcpy(&buffer, req->attrs.tb[attr], sizeof(buffer));

	/* More room than any output can fill is no fault. */
	if (attr == NCR_ATTR_OUTPUT)
		buffer.len = min_t(u64, buffer.len, INT_MAX);
	else if (buffer.len > NCR_MAX_BUFFER)
		return ncr_fail(req, -E2BIG, "one call takes at most %u bytes", NCR_MAX_BUFFER);

	span->addr = u64_to_user_ptr(buffer.addr);
	span->len = buffer.len;
	return span->len && !access_ok(span->addr, 1) ? -EFAULT : 0;
}

int ncr_request_read(struct ncr_request *req, const struct ncr_call __user *call)
{
	struct ncr_call header;
	size_t len;
	int err;

	if (copy_from_user(&header, call, sizeof(header)))
		return -EFAULT;
	req->call = header;
	if (header.size < sizeof(header))
		return ncr_fail(req, -EPROTO, "the request is shorter than its header");
	if (header.size > NCR_MAX_CALL)
		return ncr_fail(req, -E2BIG, "the request is longer than %u bytes", NCR_MAX_CALL);

	len = header.size - sizeof(header);
	req->stream = kmalloc(len, GFP_KERNEL_ACCOUNT);
	if (!req->stream)
		return -ENOMEM;
	if (copy_from_user(req->stream, call + 1, len))
		return -EFAULT;

	err = ncr_attrs_parse(req, &req->attrs, req->stream, len);
	if (err)
		return err;
	return ncr_request_span(req, NCR_ATTR_INPUT, &req->in) ?:
	       ncr_request_span(req, NCR_ATTR_OUTPUT, &req->out);
}

void ncr_request_finish(struct ncr_request *req, long result)
{
	void __user *reason = u64_to_user_ptr(req->call.reason);

	/* The errno matters more than a second fault in reporting it. */
	if (result < 0 && reason && copy_to_user(reason, req->reason, strlen(req->reason) + 1))
		pr_debug("cannot report: %s\n", req->reason);

	kfree_sensitive(req->stream);

	/* The kernel's ChaCha20, X25519 and others leave their keys in dead stack frames. */
	if (req->wipe_stack)
		ncr_wipe_stack(0);
}

/* A copy of an input that is a sealed or wrapped key, and so no secret. */
void *ncr_request_input(struct ncr_request *req)
{
	if (req->in.len > NCR_MAX_CALL)
		return ERR_PTR(ncr_fail(req, -E2BIG, "no stored key is longer than %u bytes",
					NCR_MAX_CALL));
	return memdup_user(req->in.addr, req->in.len);
}

int ncr_request_room(struct ncr_request *req, size_t len)
{
	if (len > req->out.len)
		return ncr_fail(req, -ERANGE, "the output needs room for %zu bytes", len);
	return 0;
}

/* Appends to the output. */
int ncr_request_write(struct ncr_request *req, const void *data, size_t len)
{
	int err = ncr_request_room(req, len);

	if (err)
		return err;
	req->disclosed = true;
	if (copy_to_user(req->out.addr, data, len))
		return -EFAULT;
	ncr_span_advance(&req->out, len);
	req->written += len;
	return 0;
}
