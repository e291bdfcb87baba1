// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing netlink attributes: in requests, replies and stored keys. */

#include <linux/slab.h>

#include "attrs.h"
#include "request.h"

/* Sealed and wrapped keys hold attributes, and those formats are little-endian. */
static_assert(!IS_ENABLED(CONFIG_CPU_BIG_ENDIAN));

#define U32		{ .type = NLA_U32 }
#define BYTES(max)	{ .type = NLA_BINARY, .len = (max) }
#define BUFFER		NLA_POLICY_EXACT_LEN(sizeof(struct ncr_buffer))

static const struct nla_policy policy[NCR_ATTR_MAX + 1] = {
	[NCR_ATTR_KEY]		= U32,
	[NCR_ATTR_SESSION]	= U32,
	[NCR_ATTR_INPUT]	= BUFFER,
	[NCR_ATTR_OUTPUT]	= BUFFER,
	[NCR_ATTR_INPUT_KEY]	= U32,
	[NCR_ATTR_WRAPPING_KEY]	= U32,
	[NCR_ATTR_TYPE ... NCR_ATTR_ORIGIN] = U32,
	[NCR_ATTR_SECRET]	= BYTES(NCR_MAX_VALUE),
	/* The widest number may come with leading zeros. */
	[NCR_ATTR_PUBLIC ... NCR_ATTR_DOMAIN_G] = BYTES(NCR_MAX_PUBLIC),
	[NCR_ATTR_OPERATION]	= U32,
	[NCR_ATTR_ALGORITHM]	= U32,
	[NCR_ATTR_HASH]		= U32,
	[NCR_ATTR_MGF_HASH]	= U32,
	[NCR_ATTR_PREHASHED]	= NLA_POLICY_MAX(NLA_U32, 1),
	[NCR_ATTR_SALT_LEN]	= U32,
	[NCR_ATTR_TAG_LEN]	= U32,
	[NCR_ATTR_COUNTER_BITS]	= U32,
	[NCR_ATTR_IV]		= BYTES(NCR_MAX_VALUE),
	[NCR_ATTR_AAD]		= BUFFER,
	[NCR_ATTR_LABEL]	= BYTES(NCR_MAX_CONTEXT),
	[NCR_ATTR_SALT]		= BYTES(NCR_MAX_CONTEXT),
	[NCR_ATTR_INFO]		= BYTES(NCR_MAX_CONTEXT),
	[NCR_ATTR_PEER]		= BYTES(NCR_MAX_PUBLIC),
	[NCR_ATTR_SIGNATURE]	= BYTES(NCR_MAX_PUBLIC),
	[NCR_ATTR_MASTER_KEYS]	= BYTES(NCR_MAX_MASTER_KEYS * NCR_MASTER_KEY_SIZE),
	[NCR_ATTR_TOKEN]	= U32,
	[NCR_ATTR_CERTIFICATE]	= NLA_POLICY_EXACT_LEN(sizeof(struct ncr_cert)),
	[NCR_ATTR_DOMAIN_KEY]	= NLA_POLICY_EXACT_LEN(NCR_WIRE_KEY_SIZE),
	[NCR_ATTR_GATED_SECRET]	= BYTES(NCR_MAX_GATED_SECRET),
	[NCR_ATTR_RSA_PSS]	= NLA_POLICY_EXACT_LEN(sizeof(struct ncr_rsa_pss)),
	[NCR_ATTR_CGROUP]	= BYTES(NCR_MAX_CGROUP),
	[NCR_ATTR_LIMITS]	= NLA_POLICY_EXACT_LEN(sizeof(struct ncr_key_limits)),
};

/*
 * nla_parse() takes the last of two copies, logs some faults for any user to
 * spam with, and gives most of them the same errno. So sort those out first.
 */
static int check_attr(struct ncr_request *req, const struct nlattr *nla, u64 seen)
{
	unsigned int type = nla->nla_type;
	const struct nla_policy *rule;

	if (type > NCR_ATTR_MAX || policy[type].type == NLA_UNSPEC)
		return ncr_fail(req, -EOPNOTSUPP, "attribute %u is unknown", type);
	if (seen & BIT_ULL(type))
		return ncr_fail(req, -EINVAL, "attribute %u is given twice", type);

	rule = &policy[type];
	if (rule->type == NLA_U32 && nla_len(nla) != sizeof(u32))
		return ncr_fail(req, -EINVAL, "attribute %u is not 32 bits long", type);
	if (rule->len && nla_len(nla) > rule->len)
		return ncr_fail(req, -E2BIG, "attribute %u is longer than %u bytes", type,
				rule->len);
	return 0;
}

int ncr_attrs_parse(struct ncr_request *req, struct ncr_attrs *attrs, const void *stream,
		    size_t len)
{
	const struct nlattr *nla;
	int rest, err;

	attrs->present = 0;
	nla_for_each_attr(nla, stream, len, rest) {
		err = check_attr(req, nla, attrs->present);
		if (err)
			return err;
		attrs->present |= BIT_ULL(nla->nla_type);
	}
	if (rest >= NLA_HDRLEN && nla->nla_len < NLA_HDRLEN)
		return ncr_fail(req, -EINVAL, "an attribute is shorter than its own header");
	if (rest > 0)
		return ncr_fail(req, -EPROTO, "the last attribute is cut short");

	if (nla_parse(attrs->tb, NCR_ATTR_MAX, stream, len, policy, NULL))
		return ncr_fail(req, -EINVAL, "an attribute has the wrong length or value");
	return 0;
}

int ncr_attrs_expect(struct ncr_request *req, u64 present, u64 required, u64 optional)
{
	u64 extra = present & ~(required | optional);
	u64 missing = required & ~present;

	if (extra)
		return ncr_fail(req, -EOPNOTSUPP, "attribute %u has no use here", __ffs64(extra));
	if (missing)
		return ncr_fail(req, -ENODATA, "attribute %u is missing", __ffs64(missing));
	return 0;
}

/* An absent attribute is empty. */
struct ncr_bytes ncr_attr_bytes(const struct ncr_attrs *attrs, enum ncr_attr attr)
{
	const struct nlattr *nla = attrs->tb[attr];

	if (!nla)
		return (struct ncr_bytes){ "", 0 };
	return (struct ncr_bytes){ nla_data(nla), nla_len(nla) };
}

/* Skips leading zeros, and so reveals how many there are: for public numbers. */
struct ncr_bytes ncr_attr_number(const struct ncr_attrs *attrs, enum ncr_attr attr)
{
	struct ncr_bytes number = ncr_attr_bytes(attrs, attr);

	while (number.len && !*number.data) {
		number.data++;
		number.len--;
	}
	return number;
}

unsigned int ncr_attr_bit_length(const struct ncr_attrs *attrs, enum ncr_attr attr)
{
	struct ncr_bytes number = ncr_attr_number(attrs, attr);

	return number.len ? 8 * (number.len - 1) + fls(*number.data) : 0;
}

struct ncr_stream *ncr_stream_new(void)
{
	return kzalloc(sizeof(struct ncr_stream), GFP_KERNEL_ACCOUNT);
}

/* Appends @len zero bytes. Every key type's widths are bounded so that they fit. */
void *ncr_stream_extend(struct ncr_stream *stream, size_t len)
{
	void *tail = stream->data + stream->len;

	if (WARN_ON_ONCE(len > sizeof(stream->data) - stream->len))
		return NULL;
	stream->len += len;
	return tail;
}

void ncr_stream_put(struct ncr_stream *stream, enum ncr_attr attr, const void *data, size_t len)
{
	struct nlattr *nla = ncr_stream_extend(stream, nla_total_size(len));

	if (!nla)
		return;
	nla->nla_type = attr;
	nla->nla_len = nla_attr_size(len);
	memcpy(nla_data(nla), data, len);
}
