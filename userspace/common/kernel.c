// SPDX-License-Identifier: GPL-2.0-or-later
#include <ncr/der.h>

#include "kernel.h"
#include "memory.h"
#include "platform.h"
#include "report.h"

ssize_t must(ssize_t result, const char *fmt, ...)
{
	va_list args;

	if (result >= 0)
		return result;
	va_start(args, fmt);
	vdie(status_of((int)-result), ncr_error(), fmt, args);
}

struct bytes adopt(uint8_t *data, size_t len)
{
	struct bytes copy = { memcpy(xalloc(len), data, len), len };

	ncr_free(data);
	return copy;
}

struct ncr *kernel(void)
{
	static struct ncr *ncr;

	if (!ncr && ncr_open(&ncr) < 0)
		die(STATUS_NOT_READY, "%s", platform_why_absent("ncr", ncr_error()));
	return ncr;
}

const struct ncr_params *kernel_status(void)
{
	struct ncr_params *status;

	must(ncr_status(kernel(), &status), "cannot ask the kernel for its status");
	return status;
}

uint32_t kernel_max_input(void)
{
	return ncr_params_get_u32(kernel_status(), NCR_ATTR_MAX_INPUT);
}

const struct ncr_params *kernel_key_info(int key)
{
	struct ncr_params *info;

	must(ncr_key_info(kernel(), key, &info), "cannot ask the kernel about the key");
	return info;
}

struct bytes attribute(const struct ncr_params *params, enum ncr_attr attr)
{
	size_t len = 0;
	const uint8_t *data = ncr_params_get(params, attr, &len);

	return bytes_of(data, len);
}

struct bytes public_der(const struct ncr_params *key)
{
	uint8_t *der;
	size_t len = must(ncr_der_encode_public(key, &der), "cannot encode the public key");

	return adopt(der, len);
}
