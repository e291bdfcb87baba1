// SPDX-License-Identifier: GPL-2.0-only
/* Reporting the module's state. */

#include <linux/cleanup.h>
#include <linux/slab.h>

#include "base/account.h"
#include "base/request.h"
#include "base/settings.h"
#include "calls.h"
#include "file.h"
#include "master.h"

long ncr_call_status(struct ncr_request *req)
{
	struct ncr_stream *reply __free(kfree) = ncr_stream_new();
	const atomic_long_t *used = req->file->account->used;

	if (!reply)
		return -ENOMEM;
	ncr_master_write_ids(reply);
	ncr_stream_put_u32(reply, NCR_ATTR_LEGACY, READ_ONCE(ncr_settings.legacy));
	ncr_stream_put_u32(reply, NCR_ATTR_MAX_KEYS, READ_ONCE(ncr_settings.max_keys));
	ncr_stream_put_u32(reply, NCR_ATTR_MAX_SESSIONS, READ_ONCE(ncr_settings.max_sessions));
	ncr_stream_put_u32(reply, NCR_ATTR_MAX_INPUT, READ_ONCE(ncr_settings.max_input));
	ncr_stream_put_u32(reply, NCR_ATTR_MAX_BUFFERED, READ_ONCE(ncr_settings.max_buffered));
	ncr_stream_put_u32(reply, NCR_ATTR_USED_KEYS, atomic_long_read(&used[NCR_RESOURCE_KEYS]));
	ncr_stream_put_u32(reply, NCR_ATTR_USED_SESSIONS,
			   atomic_long_read(&used[NCR_RESOURCE_SESSIONS]));
	ncr_stream_put_u32(reply, NCR_ATTR_SEPARATE_USES, READ_ONCE(ncr_settings.separate_uses));
	return ncr_request_write(req, reply->data, reply->len) ?: reply->len;
}
