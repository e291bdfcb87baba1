// SPDX-License-Identifier: GPL-2.0-or-later
#include <fnmatch.h>
#include <ncr/der.h>
#include <ncr/store.h>
#include <sys/param.h>

#include "chain.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyfile/dn.h"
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

struct bytes bare_public_der(const struct ncr_params *key)
{
	struct ncr_params *bare = ncr_params_dup(key);
	struct bytes der;

	ncr_params_unset(bare, NCR_ATTR_RSA_PSS);
	der = public_der(bare);
	ncr_params_free(bare);
	return der;
}

struct bytes cert_public_der(struct bytes cert)
{
	const struct ncr_params *key = cert_public_key(cert);

	return key ? bare_public_der(key) : cert_field(cert, NCR_CERT_PUBLIC_KEY);
}

bool cert_issued_by(struct bytes cert, struct bytes issuer)
{
	return dn_equal(cert_field(cert, NCR_CERT_ISSUER), cert_field(issuer, NCR_CERT_SUBJECT)) &&
	       x509_may_have_signed(issuer, cert);
}

static bool issued_another(const struct keyfile *file, struct bytes cert)
{
	for (size_t i = 0; i < file->cert_count; i++)
		if (!bytes_equal(cert_public_der(file->certs[i]), cert_public_der(cert)) &&
		    cert_issued_by(file->certs[i], cert))
			return true;
	return false;
}

/* Of two certificates for one key, a CA's is better, and then the one that lasts longer. */
static bool is_better(struct bytes cert, struct bytes other)
{
	bool from_ca = !cert_issued_by(cert, cert), other_from_ca = !cert_issued_by(other, other);
	time_t expiry = x509_expiry(cert), other_expiry = x509_expiry(other);

	if (from_ca != other_from_ca && MIN(expiry, other_expiry) > time(NULL))
		return from_ca;
	return expiry > other_expiry;
}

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
		if (!leaf.len || is_better(cert, leaf))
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

/* A CA that was cross-signed, or changed its key, has several issuers. Clients need any one. */
static void add_with_issuers(struct chain *chain, const struct keyfile *file, struct bytes leaf)
{
	struct bytes path[KEYFILE_MAX_CERTS] = { leaf };
	size_t tried[KEYFILE_MAX_CERTS] = { 0 }, depth = 1;

	chain->certs[chain->count++] = leaf;
	while (depth) {
		struct bytes cert = path[depth - 1], issuer;
		size_t i = tried[depth - 1]++;

		if (i == file->cert_count || (!i && cert_issued_by(cert, cert))) {
			depth--;
			continue;
		}
		issuer = file->certs[i];
		if (chain_has(chain, issuer) || !cert_issued_by(cert, issuer))
			continue;
		chain->certs[chain->count++] = issuer;
		path[depth] = issuer;
		tried[depth++] = 0;
	}
}

struct chain chain_build(const struct keyfile *file, struct bytes spki, const char *source)
{
	struct bytes leaf = find_leaf(file, spki, source);
	struct chain chain = { 0 };

	if (leaf.len)
		add_with_issuers(&chain, file, leaf);
	/* Dies of a damaged certificate now, before anything is stored. */
	for (size_t i = 0; i < chain.count; i++)
		x509_expiry(chain.certs[i]);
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
