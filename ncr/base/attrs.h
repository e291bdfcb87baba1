/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_ATTRS_H
#define _NCR_ATTRS_H

#include <linux/bits.h>
#include <linux/ncr.h>
#include <linux/sizes.h>
#include <net/netlink.h>

struct ncr_request;

/* Sets of attributes are masks. */
static_assert(NCR_ATTR_MAX < 64);
#define ATTR(name) BIT_ULL(NCR_ATTR_##name)

#define NCR_POLICY_ATTRS	(ATTR(FLAGS) | ATTR(PURPOSE) | ATTR(GATE) | ATTR(OWNER) | \
				 ATTR(GROUP))
#define NCR_LIMIT_ATTRS		(ATTR(CGROUP) | ATTR(LIMITS))
#define NCR_PART_ATTRS		GENMASK_ULL(NCR_ATTR_DOMAIN_G, NCR_ATTR_SECRET)
#define NCR_SECRET_ATTRS	(ATTR(SECRET) | GENMASK_ULL(NCR_ATTR_RSA_QINV, NCR_ATTR_RSA_D))
#define NCR_DOMAIN_ATTRS	(ATTR(DOMAIN_P) | ATTR(DOMAIN_Q) | ATTR(DOMAIN_G))
#define NCR_PARAMETER_ATTRS	GENMASK_ULL(NCR_ATTR_PEER, NCR_ATTR_HASH)

/* More than the largest key needs, and little enough for a stream to hold with the rest. */
#define NCR_MAX_GATED_SECRET	5376

struct ncr_bytes {
	const u8 *data;
	size_t len;
};

/* A checked stream of attributes, in kernel memory that outlives this. */
struct ncr_attrs {
	u64 present;
	struct nlattr *tb[NCR_ATTR_MAX + 1];
};

int ncr_attrs_parse(struct ncr_request *req, struct ncr_attrs *attrs, const void *stream,
		    size_t len);
int ncr_attrs_expect(struct ncr_request *req, u64 present, u64 required, u64 optional);
struct ncr_bytes ncr_attr_bytes(const struct ncr_attrs *attrs, enum ncr_attr attr);
struct ncr_bytes ncr_attr_number(const struct ncr_attrs *attrs, enum ncr_attr attr);
unsigned int ncr_attr_bit_length(const struct ncr_attrs *attrs, enum ncr_attr attr);

static inline u32 ncr_attr_u32(const struct ncr_attrs *attrs, enum ncr_attr attr, u32 absent)
{
	return attrs->tb[attr] ? nla_get_u32(attrs->tb[attr]) : absent;
}

/* What a stored key holds is authentic, so whatever we do not know in it is from a later module. */
static inline int ncr_stored_error(int err)
{
	return err == -EOPNOTSUPP || err == -ENOPKG ? -EPROTONOSUPPORT : err;
}

/* A stream being written. It has room for the largest key, and is wiped when freed. */
struct ncr_stream {
	size_t len;
	u8 data[SZ_8K - sizeof(size_t)];
};

struct ncr_stream *ncr_stream_new(void);
void *ncr_stream_extend(struct ncr_stream *stream, size_t len);
void ncr_stream_put(struct ncr_stream *stream, enum ncr_attr attr, const void *data, size_t len);

static inline void ncr_stream_put_u32(struct ncr_stream *stream, enum ncr_attr attr, u32 value)
{
	ncr_stream_put(stream, attr, &value, sizeof(value));
}

#endif /* _NCR_ATTRS_H */
