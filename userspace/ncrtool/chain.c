// SPDX-License-Identifier: GPL-2.0-or-later
#include <fnmatch.h>
#include <ncr/der.h>
#include <ncr/store.h>

#include "chain.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "x509.h"

static struct bytes cert_field(struct bytes cert, enum ncr_cert_field which)
{
	struct bytes field;

	field.len = must(ncr_der_cert_field(cert.data, cert.len, which, &field.data),
			 "cannot read a certificate");
	return field;
}

const struct ncr_params *cert_public_key(struct bytes cert)
{
	struct ncr_params *key;
	const uint8_t *spki;
	ssize_t len = ncr_der_cert_field(cert.data, cert.len, NCR_CERT_PUBLIC_KEY, &spki);

	return len < 0 || ncr_der_decode_public(spki, len, &key) < 0 ? NULL : key;
}

struct bytes cert_public_der(struct bytes cert)
{
	const struct ncr_params *key = cert_public_key(cert);

	return key ? public_der(key) : cert_field(cert, NCR_CERT_PUBLIC_KEY);
}

bool cert_issued_by(struct bytes cert, struct bytes issuer)
{
	return bytes_equal(cert_field(cert, NCR_CERT_ISSUER), cert_field(issuer, NCR_CERT_SUBJECT));
}

static bool issued_another(const struct keyfile *file, struct bytes cert)
{
	for (size_t i = 0; i < file->cert_count; i++)
		if (cert_issued_by(file->certs[i], cert) &&
		    !bytes_equal(cert_public_der(file->certs[i]), cert_public_der(cert)))
			return true;
	return false;
}

/* Of several certificates for one key, the leaf is the one that lasts longest. */
static struct bytes find_leaf(const struct keyfile *file, struct bytes spki, const char *source)
{
	struct bytes leaf = { 0 };

	for (size_t i = 0; i < file->cert_count; i++) {
		struct bytes cert = file->certs[i], key = cert_public_der(cert);

		if (spki.len ? !bytes_equal(key, spki) : issued_another(file, cert))
			continue;
		if (leaf.len && !bytes_equal(key, cert_public_der(leaf)))
			die(STATUS_BAD_INPUT, "%s holds unrelated certificates; "
			    "store the key first, or split the file", source);
		if (!leaf.len || x509_expiry(cert) > x509_expiry(leaf))
			leaf = cert;
	}
	return leaf;
}

static bool chain_has(const struct chain *chain, struct bytes cert)
{
	for (size_t i = 0; i < chain->count; i++)
		if (chain->certs[i].data == cert.data)
			return true;
	return false;
}

static struct bytes next_issuer(const struct keyfile *file, const struct chain *chain)
{
	struct bytes last = chain->certs[chain->count - 1];

	for (size_t i = 0; i < file->cert_count && !cert_issued_by(last, last); i++)
		if (cert_issued_by(last, file->certs[i]) && !chain_has(chain, file->certs[i]))
			return file->certs[i];
	return bytes_of(NULL, 0);
}

struct chain chain_build(const struct keyfile *file, struct bytes spki, const char *source)
{
	struct bytes cert = find_leaf(file, spki, source);
	struct chain chain = { 0 };

	while (cert.len) {
		/* Dies of a damaged certificate now, before anything is stored. */
		x509_expiry(cert);
		chain.certs[chain.count++] = cert;
		cert = next_issuer(file, &chain);
	}
	return chain;
}

const char *issuer_label(const char *label, size_t depth)
{
	const char *issuer = xformat("%s (issuer %zu)", label, depth);

	return strlen(issuer) <= NCR_MAX_LABEL ? issuer : NULL;
}

bool is_issuer_label(const char *label)
{
	return !fnmatch("* (issuer +([0-9]))", label, FNM_EXTMATCH);
}
