// SPDX-License-Identifier: GPL-2.0-or-later
#include "ssh-types.h"

#define ECDSA(bits) { \
	"ecdsa-sha2-nistp" #bits, "nistp" #bits, NCR_TYPE_EC_P##bits, false, \
	{ NCR_ATTR_PUBLIC }, { NCR_ATTR_PUBLIC, NCR_ATTR_SECRET }, \
}

#define DSA_PUBLIC NCR_ATTR_DOMAIN_P, NCR_ATTR_DOMAIN_Q, NCR_ATTR_DOMAIN_G, NCR_ATTR_PUBLIC

static const struct ssh_type types[] = {
	{
		"ssh-rsa", NULL, NCR_TYPE_RSA, true,
		{ NCR_ATTR_RSA_E, NCR_ATTR_RSA_N },
		{ NCR_ATTR_RSA_N, NCR_ATTR_RSA_E, NCR_ATTR_RSA_D, NCR_ATTR_RSA_QINV, NCR_ATTR_RSA_P,
		  NCR_ATTR_RSA_Q },
	}, {
		"ssh-dss", NULL, NCR_TYPE_DSA, true,
		{ DSA_PUBLIC }, { DSA_PUBLIC, NCR_ATTR_SECRET },
	}, {
		"ssh-ed25519", NULL, NCR_TYPE_ED25519, false,
		{ NCR_ATTR_PUBLIC }, { NCR_ATTR_PUBLIC, NCR_ATTR_SECRET },
	},
	ECDSA(256),
	ECDSA(384),
	ECDSA(521),
};

const struct ssh_type *ssh_type_by_id(enum ncr_type id)
{
	for_each_row(type, types)
		if (type->id == id)
			return type;
	return NULL;
}

const struct ssh_type *ssh_type_by_name(struct bytes name)
{
	for_each_row(type, types)
		if (bytes_equal(bytes_of_string(type->name), name))
			return type;
	return NULL;
}
