/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Certificates and their order. Clients find a key's certificate by its label or id and the
 * rest of the chain by issuer, so each issuer is stored under a label and an id of its own.
 */
#ifndef NCRTOOL_CHAIN_H
#define NCRTOOL_CHAIN_H

#include "keyfile/keyfile.h"

/* The leaf, its issuer, that one's issuer, and so on. Any other paths to a root follow. */
struct chain {
	struct bytes certs[KEYFILE_MAX_CERTS];
	size_t count;
};

/* NULL if NCR does not know the algorithm. */
const struct ncr_params *cert_public_key(struct bytes cert);
/* For matching: public_der() less RSA-PSS limits, where a key and its certificate may differ. */
struct bytes bare_public_der(const struct ncr_params *key);
/* The SubjectPublicKeyInfo, in that form. */
struct bytes cert_public_der(struct bytes cert);
/* By name and by key. */
bool cert_issued_by(struct bytes cert, struct bytes issuer);

/*
 * Orders the certificates of @file, which messages call @source. The leaf is the one for the
 * public key @spki; if that is empty, it is the one that issued no other. The chain is empty
 * if there is no leaf.
 */
struct chain chain_build(const struct keyfile *file, struct bytes spki, const char *source);

/* The label of the certificate @depth steps above that of @label; NULL if too long. */
const char *issuer_label(const char *label, size_t depth);
bool is_issuer_label(const char *label);

#endif /* NCRTOOL_CHAIN_H */
