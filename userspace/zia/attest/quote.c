// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/digest.h"
#include "quote.h"

#include <nettle/ecdsa.h>
#include <sodium.h>
#include <tss2/tss2_mu.h>

#include "common/digest.h"

static bool is_signed(struct bytes attested, const struct point *signature, const struct point *key)
{
	struct dsa_signature numbers;
	uint8_t digest[DIGEST_SIZE];
	struct ecc_point point;
	bool valid;

	DIGEST(digest, attested);
	dsa_signature_init(&numbers);
	nettle_mpz_set_str_256_u(numbers.r, COORDINATE_SIZE, signature->x);
	nettle_mpz_set_str_256_u(numbers.s, COORDINATE_SIZE, signature->y);
	valid = point_load(&point, key) && ecdsa_verify(&point, sizeof(digest), digest, &numbers);
	ecc_point_clear(&point);
	dsa_signature_clear(&numbers);
	return valid;
}

static bool is_our_selection(const TPML_PCR_SELECTION *list)
{
	const TPMS_PCR_SELECTION *got = list->pcrSelections, *want = quoted_pcrs.pcrSelections;

	return list->count == 1 && got->hash == want->hash &&
	       got->sizeofSelect == want->sizeofSelect &&
	       !memcmp(got->pcrSelect, want->pcrSelect, want->sizeofSelect);
}

enum verdict quote_check(struct quote *quote, struct bytes attested, const struct point *signature,
			 const struct point *key, const uint8_t qualifier[DIGEST_SIZE])
{
	TPMS_ATTEST attest = {};
	const TPMS_QUOTE_INFO *info = &attest.attested.quote;
	size_t used = 0;

	if (!is_signed(attested, signature, key))
		return VERDICT_BAD_SIGNATURE;
	if (Tss2_MU_TPMS_ATTEST_Unmarshal(attested.data, attested.len, &used, &attest) ||
	    used != attested.len || attest.magic != TPM2_GENERATED_VALUE ||
	    attest.type != TPM2_ST_ATTEST_QUOTE || !is_our_selection(&info->pcrSelect) ||
	    info->pcrDigest.size != DIGEST_SIZE)
		return VERDICT_BAD_QUOTE;
	if (attest.extraData.size != DIGEST_SIZE ||
	    sodium_memcmp(attest.extraData.buffer, qualifier, DIGEST_SIZE))
		return VERDICT_WRONG_NONCE;

	quote->counters.resets = attest.clockInfo.resetCount;
	quote->counters.restarts = attest.clockInfo.restartCount;
	memcpy(quote->pcr_digest, info->pcrDigest.buffer, DIGEST_SIZE);
	return VERDICT_GOOD;
}

bool quote_covers(const struct quote *quote, const struct boot_pcrs *boot,
		  const uint8_t ima_pcr[DIGEST_SIZE])
{
	uint8_t digest[DIGEST_SIZE];

	DIGEST(digest, bytes_of(boot, sizeof(*boot)), bytes_of(ima_pcr, DIGEST_SIZE));
	return !memcmp(digest, quote->pcr_digest, DIGEST_SIZE);
}
