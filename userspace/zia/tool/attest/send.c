// SPDX-License-Identifier: GPL-2.0-or-later
/* What is run on the host that is judged, and by the authority for it. */
#include <ncr/token.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/report.h"
#include "files.h"
#include "subcommands.h"
#include "zia/attest/carrier.h"
#include "zia/shared/escrow.h"
#include "zia/tool/options.h"

void attest_show_code(void)
{
	char code[TPM_CODE_SIZE];
	struct point key;
	struct tpm tpm;

	options_check("attest enrol without a CODE", OPT(HOST), 0);
	if (!tpm_open(&tpm, TPM_DEVICE) || !tpm_endorsement_key(&tpm, &key))
		die(STATUS_NOT_READY, "%s%s", tpm.error, geteuid() ? "; run this as root" : "");
	tpm_close(&tpm);
	endorsement_code(code, &key);
	puts(code);
	note("on the token's device, run 'zia attest enrol %s'", code);
}

static bool propose_to(struct ncr_token_status *token, const char *text)
{
	const char *name = as_text(bytes_of_string(token->name));
	struct prover *prover = prover_for_token(&token->now.token);
	char sentence[ATTEST_SENTENCE_SIZE];
	struct attest_status status;
	int err = prover_propose(prover, (const uint8_t *)text, strlen(text), &status);

	prover_free(prover);
	if (err) {
		note("cannot reach the token '%s': %s", name, strerror(-err));
		return false;
	}
	if (status.verdict == VERDICT_GOOD) {
		printf("%s: the criteria are in force\n", name);
	} else if (status.verdict == VERDICT_AWAITING_OWNER) {
		printf("%s: now run 'zia attest diff' and 'zia attest approve' there\n", name);
	} else {
		note("%s: %s", name, attest_status_sentence(sentence, &status));
		return false;
	}
	return true;
}

void attest_propose(void)
{
	struct criteria criteria = read_criteria(operand(0));
	char *text = allocated(criteria_format(&criteria));
	size_t present = 0, taken = 0;
	struct ncr_token_status *tokens;
	ssize_t count;

	if (geteuid())
		die(STATUS_REFUSED, "only root can propose criteria");
	count = must(ncr_token_list(kernel(), &tokens), "cannot list the tokens");
	for (struct ncr_token_status *token = tokens; token < tokens + count; token++) {
		if (token->now.state != NCR_TOKEN_PRESENT ||
		    (option(OPT_USER) && token->now.uid != user_parse(option(OPT_USER))))
			continue;
		present++;
		taken += propose_to(token, text);
	}
	if (!present)
		die(STATUS_NOT_READY, "no token is present; see 'zia status'");
	if (taken < present)
		die(STATUS_REFUSED, "%zu of %zu tokens took the criteria", taken, present);
	ncr_free(tokens);
	free(text);
	criteria_free(&criteria);
}

void attest_sign(void)
{
	struct criteria criteria = read_operands();
	const char *host = option(OPT_HOST);
	struct escrow *escrow;
	struct timespec now;

	if (strcmp(host, "*") && !name_is_valid(host))
		die(STATUS_USAGE, "'%s' is not a host's name, nor '*'", host);
	escrow = escrow_read(option(OPT_DOMAIN));
	escrow_unlock(escrow, option(OPT_PASSWORD_FILE));

	clock_gettime(CLOCK_REALTIME, &now);
	criteria.serial = now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
	snprintf(criteria.host, sizeof(criteria.host), "%s", host);
	if (!criteria_sign(&criteria, escrow->authority_seed))
		allocated(NULL);
	print_criteria(&criteria);
	criteria_free(&criteria);
}
