// SPDX-License-Identifier: GPL-2.0-or-later
/* NCR through libncr, with one ioctl for each message. */
#include <ncr/ncr.h>

#include "engine.h"
#include "meter.h"

static struct ncr_params *how;
static struct ncr *ncr;
static int key;

static void import_key(const struct job *job)
{
	struct ncr_params *params = ncr_params_new();

	need_ncr(ncr_open(&ncr));
	ncr_params_set_u32(params, NCR_ATTR_TYPE, NCR_TYPE_AES);
	ncr_params_set_u32(params, NCR_ATTR_FLAGS, NCR_KEY_ENCRYPT | NCR_KEY_DECRYPT);
	ncr_params_set(params, NCR_ATTR_SECRET, job->key, job->cipher->key_len);
	key = (int)need_ncr(ncr_key_import(ncr, params));
	ncr_params_free(params);

	how = ncr_params_new();
	ncr_params_set_u32(how, NCR_ATTR_ALGORITHM, job->cipher->algorithm);
}

static void encrypt_once(const struct job *job)
{
	if (job->cipher->iv_len)
		ncr_params_set(how, NCR_ATTR_IV, job->iv, job->cipher->iv_len);
	need_ncr(ncr_once(ncr, NCR_OP_ENCRYPT, key, how, job->in, job->len, job->out,
			  job->len + job->cipher->tag_len));
}

const struct engine ncr_engine = { "ncr", import_key, encrypt_once };
