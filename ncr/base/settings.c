// SPDX-License-Identifier: GPL-2.0-only
/* What the administrator can set. */

#include <linux/cache.h>
#include <linux/moduleparam.h>
#include <linux/ncr.h>
#include <linux/sizes.h>
#include <linux/time64.h>

#include "request.h"
#include "settings.h"

struct ncr_settings ncr_settings __read_mostly = {
	.max_keys = 16384,
	.max_sessions = 4096,
	.max_input = SZ_64M,
	.max_buffered = SZ_256M,
	.token_second_ms = MSEC_PER_SEC,
};

static int set_limit(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 0, NCR_MAX_BUFFER);
}

static const struct kernel_param_ops limit_ops = {
	.set = set_limit,
	.get = param_get_uint,
};

module_param_cb(max_keys, &limit_ops, &ncr_settings.max_keys, 0644);
MODULE_PARM_DESC(max_keys, "Open key handles per user");

module_param_cb(max_sessions, &limit_ops, &ncr_settings.max_sessions, 0644);
MODULE_PARM_DESC(max_sessions, "Open sessions per user");

module_param_cb(max_input, &limit_ops, &ncr_settings.max_input, 0644);
MODULE_PARM_DESC(max_input, "Bytes of input to Ed25519 or to AEAD decryption");

module_param_cb(max_buffered, &limit_ops, &ncr_settings.max_buffered, 0644);
MODULE_PARM_DESC(max_buffered, "Bytes of such input held at once per user");

static int set_second(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 10, 60 * MSEC_PER_SEC);
}

static const struct kernel_param_ops second_ops = {
	.set = set_second,
	.get = param_get_uint,
};

module_param_cb(token_second_ms, &second_ops, &ncr_settings.token_second_ms, 0644);
MODULE_PARM_DESC(token_second_ms, "For tests: how long a second of the token protocol lasts");

module_param_named(legacy, ncr_settings.legacy, bool, 0644);
MODULE_PARM_DESC(legacy, "Allow short RSA keys, DSA, 3DES, Camellia, RC4, MD5 and SHA-1 signatures");

module_param_named(separate_uses, ncr_settings.separate_uses, bool, 0644);
MODULE_PARM_DESC(separate_uses, "Refuse new keys that do two of signing, decrypting and deriving");

module_param_named(one_way_ciphers, ncr_settings.one_way_ciphers, bool, 0644);
MODULE_PARM_DESC(one_way_ciphers, "Allow one-way secret keys in modes that work both ways");

int ncr_settings_check_legacy(struct ncr_request *req, const char *name)
{
	if (!READ_ONCE(ncr_settings.legacy))
		return ncr_fail(req, -ENOPROTOOPT, "%s is a legacy algorithm, and those are off",
				name);
	return 0;
}
