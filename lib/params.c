// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sets of attributes. */
#include <netlink/attr.h>
#include <stdlib.h>

#include "error.h"
#include "params.h"
#include "secret.h"

struct ncr_params *ncr_params_new(void)
{
	struct ncr_params *params = malloc(sizeof(*params));

	if (params)
		*params = (struct ncr_params){ };
	else
		error_set("out of memory");
	return params;
}

struct ncr_params *ncr_params_dup(const struct ncr_params *params)
{
	struct ncr_params *copy = params ? ncr_params_new() : NULL;

	if (!copy)
		return NULL;
	copy->error = params->error;
	params_for_each(param, params)
		ncr_params_set(copy, param->type, param->data, param->len);
	return copy;
}

static void params_drop(struct param **link)
{
	struct param *param = *link;

	*link = param->next;
	explicit_bzero(param->data, param->len);
	free(param);
}

void ncr_params_free(struct ncr_params *params)
{
	while (params && params->first)
		params_drop(&params->first);
	free(params);
}

/* Where a value of @type is, or would go. */
static struct param **params_seek(struct ncr_params *params, uint32_t type)
{
	struct param **link = &params->first;

	while (*link && (*link)->type < type)
		link = &(*link)->next;
	return link;
}

int params_put(struct ncr_params *params, uint32_t type, const void *data, size_t len)
{
	struct param *param, **link;

	if (len > NCR_MAX_BUFFER)
		return fail(E2BIG, "a value is too large");
	if (len && !data)
		return fail(EFAULT, "a value is NULL");
	param = malloc(sizeof(*param) + len + 1);
	if (!param)
		return fail_memory();
	param->type = type;
	param->len = len;
	secret_copy(param->data, data, len);
	param->data[len] = 0;

	link = params_seek(params, type);
	if (*link && (*link)->type == type)
		params_drop(link);
	param->next = *link;
	*link = param;
	return 0;
}

void ncr_params_set(struct ncr_params *params, enum ncr_attr attr, const void *data, size_t len)
{
	int ret;

	if (!params)
		return;
	ret = params_put(params, attr, data, len);
	if (!params->error)
		params->error = -ret;
}

void ncr_params_set_u32(struct ncr_params *params, enum ncr_attr attr, uint32_t value)
{
	ncr_params_set(params, attr, &value, sizeof(value));
}

void ncr_params_unset(struct ncr_params *params, enum ncr_attr attr)
{
	struct param **link = params ? params_seek(params, attr) : NULL;

	if (link && *link && (*link)->type == attr)
		params_drop(link);
}

const uint8_t *ncr_params_get(const struct ncr_params *params, enum ncr_attr attr, size_t *len)
{
	const struct param *param = params ? params->first : NULL;

	while (param && param->type != attr)
		param = param->next;
	if (len)
		*len = param ? param->len : 0;
	return param ? param->data : NULL;
}

uint32_t ncr_params_get_u32(const struct ncr_params *params, enum ncr_attr attr)
{
	size_t len;
	const uint8_t *data = ncr_params_get(params, attr, &len);
	uint32_t value = 0;

	if (data && len == sizeof(value))
		memcpy(&value, data, sizeof(value));
	return value;
}

bool ncr_params_get_pss(const struct ncr_params *params, struct ncr_rsa_pss *pss)
{
	size_t len;
	const uint8_t *data = ncr_params_get(params, NCR_ATTR_RSA_PSS, &len);

	*pss = (struct ncr_rsa_pss){ };
	if (!data || len != sizeof(*pss))
		return false;
	memcpy(pss, data, len);
	return true;
}

int params_check(const struct ncr_params *params)
{
	if (!params)
		return fail_memory();
	if (!params->error)
		return 0;
	errno = params->error;
	return fail_errno("an attribute could not be set");
}

int params_finish(struct ncr_params *params, int error, struct ncr_params **out)
{
	int ret = error ?: params_check(params);

	*out = ret ? NULL : params;
	if (ret)
		ncr_params_free(params);
	return ret;
}

int params_parse(const void *stream, size_t len, struct ncr_params **out)
{
	struct ncr_params *params = ncr_params_new();
	const struct nlattr *attr;
	int left;

	nla_for_each_attr(attr, stream, (int)len, left) {
		if (attr->nla_type <= NCR_ATTR_MAX)
			ncr_params_set(params, attr->nla_type, nla_data(attr), nla_len(attr));
	}
	return params_finish(params, left > 0 ? fail(EPROTO, "an attribute is cut short") : 0, out);
}
