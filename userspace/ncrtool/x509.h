/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Certificates and requests, through GnuTLS. The kernel does the signing. */
#ifndef NCRTOOL_X509_H
#define NCRTOOL_X509_H

#include <time.h>

#include "common/bytes.h"

struct subject;

/* These two die if @cert is damaged. */
time_t x509_expiry(struct bytes cert);
/* Its subject and last day, for messages. */
const char *x509_summary(struct bytes cert);

/* Zero if it is damaged. */
time_t x509_expiry_if_any(struct bytes cert);

/* Each returns DER, signed by the kernel's @key, which messages call @label. */
struct bytes x509_self_sign(int key, const char *label, const struct subject *subject,
			    uint32_t days, bool is_ca);
struct bytes x509_request(int key, const char *label, const struct subject *subject);

/* False if another key is known to have signed the certificate @der. It verifies no chain. */
bool x509_may_have_signed(struct bytes issuer_der, struct bytes der);

#endif /* NCRTOOL_X509_H */
