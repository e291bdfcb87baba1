// SPDX-License-Identifier: GPL-2.0-only
/* The domain authority's certificates. */

#include <linux/string.h>
#include <linux/timekeeping.h>

#include "backend/backend.h"
#include "cert.h"

/* NULL if the domain has certified @key for @role, whatever the dates. */
const char *ncr_cert_fault(const struct ncr_cert *cert, const u8 *domain_key,
			   enum ncr_cert_role role, const u8 *key)
{
	if (memcmp(cert->magic, NCR_CERT_MAGIC, sizeof(cert->magic)))
		return "is not a certificate";
	if (cert->version != NCR_CERT_VERSION)
		return "has a version that this module does not know";
	if (!mem_is_zero(cert->reserved, sizeof(cert->reserved)) ||
	    cert->name[sizeof(cert->name) - 1])
		return "is malformed";
	if (ncr_ed25519_verify(domain_key, (const u8 *)cert, offsetof(struct ncr_cert, signature),
			       cert->signature))
		return "is not signed by the domain key";
	if (cert->role != role)
		return "is for another role";
	return memcmp(cert->key, key, sizeof(cert->key)) ? "is for another key" : NULL;
}

bool ncr_cert_is_current(const struct ncr_cert *cert)
{
	u64 now = ktime_get_real_seconds();

	return now >= le64_to_cpu(cert->not_before) && now <= le64_to_cpu(cert->not_after);
}
