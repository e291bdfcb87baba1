/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks a TPM's quote. */
#ifndef ATTEST_QUOTE_H
#define ATTEST_QUOTE_H

#include "keys.h"

struct boot_pcrs {
	uint8_t value[BOOT_PCRS][DIGEST_SIZE];
};

/* They change at each reboot, and each return from suspend or hibernation. */
struct tpm_counters {
	uint32_t resets;
	uint32_t restarts;
};

struct quote {
	struct tpm_counters counters;
	uint8_t pcr_digest[DIGEST_SIZE];
};

/* Gives VERDICT_GOOD, and fills @quote, if @key signed a quote of our PCRs over @qualifier. */
enum verdict quote_check(struct quote *quote, struct bytes attested, const struct point *signature,
			 const struct point *key, const uint8_t qualifier[DIGEST_SIZE]);
/* Whether these are the values that were quoted. */
bool quote_covers(const struct quote *quote, const struct boot_pcrs *boot,
		  const uint8_t ima_pcr[DIGEST_SIZE]);

#endif /* ATTEST_QUOTE_H */
