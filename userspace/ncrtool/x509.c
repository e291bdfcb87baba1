// SPDX-License-Identifier: GPL-2.0-or-later
#include <gnutls/abstract.h>
#include <gnutls/crypto.h>
#include <gnutls/x509.h>

#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "keyfile/asn1.h"
#include "policy.h"
#include "resign.h"
#include "sign.h"
#include "subject.h"
#include "type.h"
#include "x509.h"

#define SERIAL_SIZE	16
#define KEY_ID_SIZE	20
#define SECONDS_PER_DAY	86400L
/* So that a client whose clock is a little behind accepts a new certificate. */
#define BACKDATING	3600

static const struct scheme {
	enum ncr_type type;
	enum ncr_algorithm algorithm;
	gnutls_pk_algorithm_t pk;
	gnutls_digest_algorithm_t digest;
	enum ncr_hash pss_hash;
} schemes[] = {
	{ NCR_TYPE_RSA, NCR_ALG_RSA_PKCS1, GNUTLS_PK_RSA, GNUTLS_DIG_SHA256, 0 },
	{ NCR_TYPE_EC_P256, NCR_ALG_ECDSA, GNUTLS_PK_ECDSA, GNUTLS_DIG_SHA256, 0 },
	{ NCR_TYPE_EC_P384, NCR_ALG_ECDSA, GNUTLS_PK_ECDSA, GNUTLS_DIG_SHA384, 0 },
	{ NCR_TYPE_EC_P521, NCR_ALG_ECDSA, GNUTLS_PK_ECDSA, GNUTLS_DIG_SHA512, 0 },
	{ NCR_TYPE_ED25519, NCR_ALG_ED25519, GNUTLS_PK_EDDSA_ED25519, GNUTLS_DIG_SHA512, 0 },
	{ NCR_TYPE_DSA, NCR_ALG_DSA, GNUTLS_PK_DSA, GNUTLS_DIG_SHA256, 0 },
	/* GnuTLS lacks ML-DSA, so it works with a key of its own, and its result is signed anew. */
	{ NCR_TYPE_ML_DSA_44, NCR_ALG_ML_DSA, GNUTLS_PK_EDDSA_ED25519, GNUTLS_DIG_SHA512, 0 },
	{ NCR_TYPE_ML_DSA_65, NCR_ALG_ML_DSA, GNUTLS_PK_EDDSA_ED25519, GNUTLS_DIG_SHA512, 0 },
	{ NCR_TYPE_ML_DSA_87, NCR_ALG_ML_DSA, GNUTLS_PK_EDDSA_ED25519, GNUTLS_DIG_SHA512, 0 },
};

/* For a key with NCR_ATTR_RSA_PSS. One that is tied to no hash gets the first. */
static const struct scheme pss_schemes[] = {
	{ NCR_TYPE_RSA, NCR_ALG_RSA_PSS, GNUTLS_PK_RSA_PSS, GNUTLS_DIG_SHA256, NCR_HASH_SHA256 },
	{ NCR_TYPE_RSA, NCR_ALG_RSA_PSS, GNUTLS_PK_RSA_PSS, GNUTLS_DIG_SHA384, NCR_HASH_SHA384 },
	{ NCR_TYPE_RSA, NCR_ALG_RSA_PSS, GNUTLS_PK_RSA_PSS, GNUTLS_DIG_SHA512, NCR_HASH_SHA512 },
};

struct signer {
	int key;
	const char *label;
	const struct scheme *scheme;
	uint32_t bits;
	uint32_t flags;
	struct bytes spki;
	gnutls_privkey_t private;
	gnutls_pubkey_t public;
};

static void x509_check(int result)
{
	if (result < 0)
		die(STATUS_SYSTEM, "GnuTLS failed: %s", gnutls_strerror(result));
}

static void check_name(int result, const char *name)
{
	if (result < 0)
		die(STATUS_USAGE, "a certificate cannot hold the name '%s': %s", name,
		    gnutls_strerror(result));
}

static gnutls_datum_t datum_of(struct bytes bytes)
{
	return (gnutls_datum_t){ (unsigned char *)bytes.data, bytes.len };
}

static struct bytes take_datum(gnutls_datum_t datum)
{
	struct bytes copy = { memcpy(xalloc(datum.size), datum.data, datum.size), datum.size };

	gnutls_free(datum.data);
	return copy;
}

static gnutls_x509_crt_t import_cert(struct bytes der)
{
	gnutls_datum_t datum = datum_of(der);
	gnutls_x509_crt_t cert;
	int err;

	x509_check(gnutls_global_init());
	x509_check(gnutls_x509_crt_init(&cert));
	err = gnutls_x509_crt_import(cert, &datum, GNUTLS_X509_FMT_DER);
	if (err < 0)
		die(STATUS_BAD_INPUT, "a certificate is damaged, so get a fresh copy: %s",
		    gnutls_strerror(err));
	return cert;
}

time_t x509_expiry(struct bytes der)
{
	gnutls_x509_crt_t cert = import_cert(der);
	time_t expiry = gnutls_x509_crt_get_expiration_time(cert);

	gnutls_x509_crt_deinit(cert);
	return expiry;
}

time_t x509_expiry_if_any(struct bytes der)
{
	gnutls_datum_t datum = datum_of(der);
	gnutls_x509_crt_t cert;
	time_t expiry = 0;

	x509_check(gnutls_global_init());
	x509_check(gnutls_x509_crt_init(&cert));
	if (!gnutls_x509_crt_import(cert, &datum, GNUTLS_X509_FMT_DER))
		expiry = gnutls_x509_crt_get_expiration_time(cert);
	gnutls_x509_crt_deinit(cert);
	return expiry < 0 ? 0 : expiry;
}

const char *x509_summary(struct bytes der)
{
	gnutls_x509_crt_t cert = import_cert(der);
	time_t expiry = gnutls_x509_crt_get_expiration_time(cert);
	const char *subject = "no subject";
	char day[sizeof("9999-12-31")] = "";
	gnutls_datum_t dn;
	struct tm tm;

	if (gnutls_x509_crt_get_dn3(cert, &dn, 0) >= 0)
		subject = (const char *)take_datum(dn).data;
	if (gmtime_r(&expiry, &tm))
		strftime(day, sizeof(day), "%F", &tm);
	gnutls_x509_crt_deinit(cert);
	return xformat("%s, %s %s", subject, expiry < time(NULL) ? "expired" : "until", day);
}

/* False unless both have an identifier for the key. */
static bool key_ids_differ(gnutls_x509_crt_t issuer, gnutls_x509_crt_t cert)
{
	uint8_t has[NCR_MAX_VALUE], wants[NCR_MAX_VALUE];
	size_t has_len = sizeof(has), wants_len = sizeof(wants);

	return !gnutls_x509_crt_get_subject_key_id(issuer, has, &has_len, NULL) &&
	       !gnutls_x509_crt_get_authority_key_id(cert, wants, &wants_len, NULL) &&
	       !bytes_equal(bytes_of(has, has_len), bytes_of(wants, wants_len));
}

/* Returns GnuTLS's error. */
static int verify_signature(gnutls_x509_crt_t issuer, int algorithm, struct bytes der)
{
	struct asn1_item signed_part, skipped;
	gnutls_datum_t data, signature;
	struct bytes body, bits;
	gnutls_pubkey_t key;
	int err;

	if (!asn1_take(&der, ASN1_SEQUENCE, &body) || !asn1_next(&body, &signed_part) ||
	    !asn1_next(&body, &skipped) || !asn1_take(&body, ASN1_BIT_STRING, &bits) || !bits.len)
		return GNUTLS_E_ASN1_DER_ERROR;
	bytes_take(&bits, 1);
	data = datum_of(signed_part.whole);
	signature = datum_of(bits);

	x509_check(gnutls_pubkey_init(&key));
	err = gnutls_pubkey_import_x509(key, issuer, 0) ?:
	      gnutls_pubkey_verify_data2(key, algorithm, GNUTLS_VERIFY_ALLOW_BROKEN, &data,
					 &signature);
	gnutls_pubkey_deinit(key);
	return err;
}

bool x509_may_have_signed(struct bytes issuer_der, struct bytes der)
{
	gnutls_x509_crt_t issuer = import_cert(issuer_der), cert = import_cert(der);
	int algorithm = gnutls_x509_crt_get_signature_algorithm(cert);
	int err = verify_signature(issuer, algorithm, der);
	bool possible = err >= 0;

	/* GnuTLS may lack the algorithm, and for PSS it only guesses at the salt's length. */
	if (!possible && ((err != GNUTLS_E_PK_SIG_VERIFY_FAILED &&
			   err != GNUTLS_E_INCOMPATIBLE_SIG_WITH_KEY) ||
			  gnutls_sign_get_pk_algorithm(algorithm) == GNUTLS_PK_RSA_PSS))
		possible = !key_ids_differ(issuer, cert);
	gnutls_x509_crt_deinit(issuer);
	gnutls_x509_crt_deinit(cert);
	return possible;
}

/* GnuTLS hands over a DigestInfo, a digest or for Ed25519 the message: each is signed as it is. */
static int x509_sign(gnutls_privkey_t private, gnutls_sign_algorithm_t algorithm, void *arg,
		     unsigned int flags, const gnutls_datum_t *data, gnutls_datum_t *result)
{
	const struct signer *signer = arg;
	struct ncr_params *params = ncr_params_new();
	uint8_t *buffer = xalloc(NCR_MAX_VALUE);
	struct bytes signature = { buffer, 0 };
	ssize_t len;

	(void)private, (void)algorithm, (void)flags;
	ncr_params_set_u32(params, NCR_ATTR_ALGORITHM, signer->scheme->algorithm);
	if (signer->scheme->pss_hash) {
		ncr_params_set_u32(params, NCR_ATTR_HASH, signer->scheme->pss_hash);
		ncr_params_set_u32(params, NCR_ATTR_PREHASHED, 1);
		ncr_params_set_u32(params, NCR_ATTR_SALT_LEN, data->size);
	}
	len = ncr_once(kernel(), NCR_OP_SIGN, signer->key, params, data->data, data->size, buffer,
		       NCR_MAX_VALUE);
	signature.len = must(policy_explain(len, signer->key, signer->label, NCR_KEY_SIGN),
			     "cannot sign with '%s'", signer->label);
	ncr_params_free(params);
	if (signer->scheme->pk == GNUTLS_PK_ECDSA || signer->scheme->pk == GNUTLS_PK_DSA)
		signature = signature_der(signature);
	result->data = memcpy(allocated(gnutls_malloc(signature.len)), signature.data,
			      signature.len);
	result->size = signature.len;
	return 0;
}

static int describe_signer(gnutls_privkey_t private, unsigned int flags, void *arg)
{
	const struct signer *signer = arg;

	(void)private;
	if (flags & GNUTLS_PRIVKEY_INFO_PK_ALGO)
		return signer->scheme->pk;
	if (flags & GNUTLS_PRIVKEY_INFO_PK_ALGO_BITS)
		return (int)signer->bits;
	return flags & GNUTLS_PRIVKEY_INFO_HAVE_SIGN_ALGO ? 1 : -1;
}

/* GnuTLS says that the mask has the message's hash, and that the salt is as long as that. */
static const struct scheme *choose_pss_scheme(const struct ncr_rsa_pss *pss, const char *label)
{
	for_each_row(scheme, pss_schemes)
		if (!pss->hash ||
		    (pss->hash == scheme->pss_hash && pss->mgf_hash == pss->hash &&
		     pss->salt_len <= gnutls_hash_get_len(scheme->digest)))
			return scheme;
	die(STATUS_REFUSED, "'%s' is limited to RSA-PSS parameters that TLS does not allow, "
	    "and that ncrtool cannot put in a certificate; generate a new key", label);
}

static const struct scheme *choose_scheme(const struct ncr_params *info, const char *label)
{
	struct ncr_rsa_pss pss;

	if (ncr_params_get_pss(info, &pss))
		return choose_pss_scheme(&pss, label);
	for_each_row(scheme, schemes)
		if (scheme->type == type_of(info)->id)
			return scheme;
	if (type_of(info)->family == NCR_TYPE_ML_KEM_768)
		die(STATUS_REFUSED, "'%s' is of type %s, which cannot sign for itself; have a CA "
		    "certify what 'ncrtool public' prints, and store that", label,
		    type_describe(info));
	die(STATUS_REFUSED, "'%s' is of type %s; a certificate needs RSA, EC, Ed25519 or ML-DSA",
	    label, type_describe(info));
}

static const struct signer *signer_new(int key, const char *label)
{
	const struct ncr_params *info = kernel_key_info(key);
	struct signer *signer = xalloc(sizeof(*signer));
	gnutls_datum_t spki;

	signer->scheme = choose_scheme(info, label);
	signer->flags = ncr_params_get_u32(info, NCR_ATTR_FLAGS);
	signer->key = key;
	signer->label = label;
	signer->bits = ncr_params_get_u32(info, NCR_ATTR_BITS);
	signer->spki = public_der(info);
	spki = datum_of(signer->spki);

	x509_check(gnutls_global_init());
	x509_check(gnutls_pubkey_init(&signer->public));
	x509_check(gnutls_privkey_init(&signer->private));
	if (signer->scheme->algorithm == NCR_ALG_ML_DSA) {
		x509_check(gnutls_privkey_generate(signer->private, signer->scheme->pk, 0, 0));
		x509_check(gnutls_pubkey_import_privkey(signer->public, signer->private, 0, 0));
		return signer;
	}
	x509_check(gnutls_pubkey_import(signer->public, &spki, GNUTLS_X509_FMT_DER));
	x509_check(gnutls_privkey_import_ext4(signer->private, signer, x509_sign, x509_sign, NULL,
					      NULL, describe_signer, 0));
	return signer;
}

/* Takes what GnuTLS has signed. */
static struct bytes signer_finish(const struct signer *signer, gnutls_datum_t der)
{
	gnutls_datum_t stand_in;

	if (signer->scheme->algorithm != NCR_ALG_ML_DSA)
		return take_datum(der);
	x509_check(gnutls_pubkey_export2(signer->public, GNUTLS_X509_FMT_DER, &stand_in));
	return resign(take_datum(der), take_datum(stand_in), signer->key, signer->label);
}

static gnutls_x509_crq_t request_new(const struct signer *signer, const struct subject *subject)
{
	gnutls_x509_crq_t request;

	x509_check(gnutls_x509_crq_init(&request));
	x509_check(gnutls_x509_crq_set_version(request, 1));
	x509_check(gnutls_x509_crq_set_pubkey(request, signer->public));
	for (size_t i = 0; i < subject->part_count; i++) {
		const struct subject_part *part = &subject->parts[i];

		check_name(gnutls_x509_crq_set_dn_by_oid(request, part->oid, 0, part->value,
							 strlen(part->value)), part->value);
	}
	for (size_t i = 0; i < subject->alt_count; i++) {
		const struct alt_name *name = &subject->alt_names[i];

		check_name(gnutls_x509_crq_set_subject_alt_name(request, name->type,
								name->value.data, name->value.len,
								GNUTLS_FSAN_APPEND), name->text);
	}
	x509_check(gnutls_x509_crq_privkey_sign(request, signer->private, signer->scheme->digest,
						0));
	return request;
}

struct bytes x509_request(int key, const char *label, const struct subject *subject)
{
	const struct signer *signer = signer_new(key, label);
	gnutls_x509_crq_t request = request_new(signer, subject);
	gnutls_datum_t der;

	x509_check(gnutls_x509_crq_export2(request, GNUTLS_X509_FMT_DER, &der));
	gnutls_x509_crq_deinit(request);
	return signer_finish(signer, der);
}

static void set_serial(gnutls_x509_crt_t cert)
{
	uint8_t serial[SERIAL_SIZE];

	random_fill(serial, sizeof(serial));
	/* Positive, and with no leading zero. */
	serial[0] = (serial[0] & 0x3f) | 0x40;
	x509_check(gnutls_x509_crt_set_serial(cert, serial, sizeof(serial)));
}

static void set_extensions(gnutls_x509_crt_t cert, const struct signer *signer, bool is_ca)
{
	unsigned int usage = is_ca ? GNUTLS_KEY_KEY_CERT_SIGN | GNUTLS_KEY_CRL_SIGN : 0;
	uint8_t id[KEY_ID_SIZE];

	if (signer->flags & NCR_KEY_DECRYPT)
		usage |= GNUTLS_KEY_KEY_ENCIPHERMENT;
	if (signer->flags & NCR_KEY_DERIVE)
		usage |= GNUTLS_KEY_KEY_AGREEMENT;
	x509_check(gnutls_x509_crt_set_basic_constraints(cert, is_ca, -1));
	x509_check(gnutls_x509_crt_set_key_usage(cert, usage | GNUTLS_KEY_DIGITAL_SIGNATURE));
	x509_check(gnutls_hash_fast(GNUTLS_DIG_SHA1, signer->spki.data, signer->spki.len, id));
	x509_check(gnutls_x509_crt_set_subject_key_id(cert, id, sizeof(id)));
	x509_check(gnutls_x509_crt_set_authority_key_id(cert, id, sizeof(id)));
}

/* It goes by way of a request, so that the names are set in one place. */
struct bytes x509_self_sign(int key, const char *label, const struct subject *subject,
			    uint32_t days, bool is_ca)
{
	const struct signer *signer = signer_new(key, label);
	gnutls_x509_crq_t request = request_new(signer, subject);
	time_t now = time(NULL);
	gnutls_x509_crt_t cert;
	gnutls_datum_t der;

	x509_check(gnutls_x509_crt_init(&cert));
	x509_check(gnutls_x509_crt_set_version(cert, 3));
	x509_check(gnutls_x509_crt_set_crq(cert, request));
	if (subject->alt_count)
		x509_check(gnutls_x509_crt_set_crq_extension_by_oid(cert, request,
								    GNUTLS_X509EXT_OID_SAN, 0));
	x509_check(gnutls_x509_crt_set_activation_time(cert, now - BACKDATING));
	x509_check(gnutls_x509_crt_set_expiration_time(cert, now + days * SECONDS_PER_DAY));
	set_serial(cert);
	set_extensions(cert, signer, is_ca);
	x509_check(gnutls_x509_crt_privkey_sign(cert, cert, signer->private, signer->scheme->digest,
						0));
	x509_check(gnutls_x509_crt_export2(cert, GNUTLS_X509_FMT_DER, &der));
	gnutls_x509_crt_deinit(cert);
	gnutls_x509_crq_deinit(request);
	return signer_finish(signer, der);
}
