// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's own state: its version, its status and its master keys. */
#include <sys/ioctl.h>

#include "error.h"
#include "request.h"

int ncr_version(struct ncr *ncr)
{
	int ret = connection_ready(ncr);

	if (ret)
		return ret;
	ret = ioctl(ncr->fd, NCRIO_VERSION, 0);
	return ret < 0 ? connection_failed(ncr, "") : ret;
}

int ncr_status(struct ncr *ncr, struct ncr_params **status)
{
	struct request req;

	request_init(&req, ncr);
	return request_get_params(&req, NCRIO_STATUS, status);
}

int ncr_master_keys_set(struct ncr *ncr, const uint8_t *keys, size_t count)
{
	struct request req;

	if (count > NCR_MAX_MASTER_KEYS)
		return fail(E2BIG, "at most %d master keys can be loaded", NCR_MAX_MASTER_KEYS);
	request_init(&req, ncr);
	request_put(&req, NCR_ATTR_MASTER_KEYS, keys, count * NCR_MASTER_KEY_SIZE);
	return request_send(&req, NCRIO_MASTER_KEY_SET);
}
