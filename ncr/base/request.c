// SPDX-License-Identifier: GPL-2.0-only
/* Carrying one call's arguments in, and its results out. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "backend/backend.h"
#include "calls/file.h"
#include "key/access.h"
#include "key/key.h"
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

	while (req->key_count)
		ncr_key_put(req->keys[--req->key_count]);
	kfree_sensitive(req->stream);

	/* The kernel's ChaCha20, X25519 and others leave their keys in dead stack frames. */
	if (req->wipe_stack)
		ncr_wipe_stack(0);
}

/* Takes over a reference to @key. No call involves more keys than there is room for. */
void ncr_request_hold(struct ncr_request *req, struct ncr_key *key)
{
	if (WARN_ON_ONCE(req->key_count == ARRAY_SIZE(req->keys)))
		return;
	req->keys[req->key_count++] = key;
	req->wipe_stack |= key->class == NCR_CLASS_SECRET;
}

/* The key whose handle is in @attr, if the caller may put it to @use. */
struct ncr_key *ncr_request_key(struct ncr_request *req, enum ncr_attr attr, u32 use)
{
	u32 handle = ncr_attr_u32(&req->attrs, attr, 0);
	struct ncr_key *key = ncr_file_get_key(req->file, handle);
	int err;

	if (!key)
		return ERR_PTR(ncr_fail(req, -ESTALE, "key handle %u is not open", handle));
	ncr_request_hold(req, key);
	err = ncr_access_key(req, key, use);
	return err ? ERR_PTR(err) : key;
}

/* The key whose handle is in @attr, if the kernel may put it to @purpose for the caller. */
struct ncr_key *ncr_request_key_for(struct ncr_request *req, enum ncr_attr attr,
				    enum ncr_purpose purpose)
{
	struct ncr_key *key = ncr_request_key(req, attr, NCR_USE_HOLD);
	int err;

	if (IS_ERR(key))
		return key;
	err = ncr_access_purpose(key, purpose);
	if (err)
		return ERR_PTR(ncr_fail(req, err, "the key %s", err == -EPERM ?
					"has another purpose" : "belongs to another user"));
	return key;
}

/* A key with no value yet. It goes when the call ends, unless it has got a handle. */
struct ncr_key *ncr_request_new_key(struct ncr_request *req, const struct ncr_key_type *type,
				    const struct ncr_policy *policy, enum ncr_origin origin)
{
	struct ncr_key *key = ncr_key_new(type, policy, origin);

	if (!key)
		return ERR_PTR(-ENOMEM);
	ncr_request_hold(req, key);
	req->wipe_stack = true;
	return key;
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
