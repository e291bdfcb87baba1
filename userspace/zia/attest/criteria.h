/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a token demands of a host. A struct that is all zeros is empty, and approves nothing. */
#ifndef ATTEST_CRITERIA_H
#define ATTEST_CRITERIA_H

#include <stdio.h>

#include "message.h"

#define CRITERIA_HEADING	"zia-criteria 1"
#define CRITERIA_MAX_SIZE	(64 << 20)
#define CRITERIA_MAX_REQUIRED	32
#define CRITERIA_ERROR_SIZE	160
#define CRITERIA_KEY_SIZE	32
#define CRITERIA_SIGNATURE_SIZE	64
#define PERIOD_DEFAULT		10
#define PERIOD_MAX		86400

/* In the order in which they are written. The PCR's number is added to the two kinds for PCRs. */
enum rule_kind {
	RULE_FILE,
	RULE_PCR,
	RULE_ANY_PCR = RULE_PCR + BOOT_PCRS,
	RULE_REQUIRE = RULE_ANY_PCR + BOOT_PCRS,
};

/* Two rules are the same if their kinds and digests are. */
struct rule {
	uint8_t kind;
	uint8_t digest[DIGEST_SIZE];	/* zeros for RULE_ANY_PCR; of @path for RULE_REQUIRE */
	char *path;			/* never NULL */
};

enum violations {
	VIOLATIONS_UNSAID,
	VIOLATIONS_REFUSE,
	VIOLATIONS_ALLOW,
};

struct criteria {
	struct rule *rules;
	size_t count, room;
	bool failed;			/* memory ran out; criteria_settle() reports it */
	uint32_t period;		/* 0 if unsaid */
	enum violations violations;

	/* From the authority. */
	uint64_t serial;
	char host[64];			/* a name, "*" or "" */
	bool is_signed;
	uint8_t signature[CRITERIA_SIGNATURE_SIZE];
};

void criteria_free(struct criteria *criteria);

/* @digest is NULL for the kinds that have none of their own. */
void criteria_add(struct criteria *criteria, unsigned int kind, const uint8_t *digest,
		  struct bytes path);
/* Approves a file, and requires it if its absence from the log would show that IMA is off. */
void criteria_add_measured(struct criteria *criteria, const uint8_t *digest, struct bytes path);
/* Adds what @more says and @except, which is settled, does not. Leaves out the authority's part. */
void criteria_merge(struct criteria *criteria, const struct criteria *more,
		    const struct criteria *except);
/* Sorts, and drops repeats, as all that follows needs. False if memory has run out. */
bool criteria_settle(struct criteria *criteria);

const struct rule *criteria_find(const struct criteria *criteria, unsigned int kind,
				 const uint8_t digest[DIGEST_SIZE]);
bool criteria_allow_pcr(const struct criteria *criteria, unsigned int number,
			const uint8_t value[DIGEST_SIZE]);
/* The rules of RULE_REQUIRE. */
const struct rule *criteria_required(const struct criteria *criteria, size_t *count);
bool criteria_is_empty(const struct criteria *criteria);

/* Into empty @criteria, which a failure leaves empty. */
bool criteria_parse(struct criteria *criteria, struct bytes text, char error[CRITERIA_ERROR_SIZE]);
/* Each line after @prefix, without the first line and the authority's. False if out of memory. */
bool criteria_print_body(FILE *out, const struct criteria *criteria, const char *prefix);
/* The whole file, to be freed, or NULL. */
char *criteria_format(const struct criteria *criteria);

/* The signature covers the meaning, so line ends and comments may change. False without memory. */
bool criteria_sign(struct criteria *criteria, const uint8_t authority_seed[CRITERIA_KEY_SIZE]);
bool criteria_verify(const struct criteria *criteria, const uint8_t authority[CRITERIA_KEY_SIZE]);

#endif /* ATTEST_CRITERIA_H */
