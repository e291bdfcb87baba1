// SPDX-License-Identifier: GPL-2.0-or-later
/* Criteria that come from a host. Unless the authority signed them, they wait for the owner. */
#include <errno.h>
#include <stdlib.h>

#include "host.h"

static enum verdict proposal_saved(struct exchange *exchange, int err, enum verdict verdict)
{
	if (err)
		return explain(&exchange->body, VERDICT_TOKEN_FAILED, "%s", strerror(-err));
	return verdict;
}

static enum verdict adopt_signed(struct exchange *exchange, const struct criteria *criteria)
{
	struct host *host = exchange->host;
	const char *fault = NULL;
	int err;

	if (!criteria_verify(criteria, host->verifier->authority))
		fault = "they are not as this domain's authority signed them";
	else if (strcmp(criteria->host, "*") && strcmp(criteria->host, host->name))
		fault = "they are for another host";
	else if (*host->criteria_error)
		fault = "its own are damaged; run 'zia attest approve --replace' there";
	else if (criteria->serial <= host->criteria.serial)
		fault = "they are no newer than its own; sign them again";
	if (fault)
		return explain(&exchange->body, VERDICT_REFUSED, "%s", fault);

	err = record_write_criteria(host->folder, RECORD_CRITERIA, criteria);
	host_refresh(host);
	return proposal_saved(exchange, err, VERDICT_GOOD);
}

static enum verdict keep_for_owner(struct exchange *exchange, const struct criteria *criteria)
{
	struct host *host = exchange->host;
	char error[CRITERIA_ERROR_SIZE];
	struct criteria all = {};
	int err = -ENOMEM;

	/* Earlier ones that cannot be read are dropped. */
	record_read_criteria(host->folder, RECORD_PROPOSED, &all, error);
	criteria_merge(&all, criteria, &host->criteria);
	if (criteria_settle(&all))
		err = record_write_criteria(host->folder, RECORD_PROPOSED, &all);
	criteria_free(&all);
	return proposal_saved(exchange, err, VERDICT_AWAITING_OWNER);
}

static enum verdict proposal_consider(struct exchange *exchange, struct bytes text)
{
	char error[CRITERIA_ERROR_SIZE];
	struct criteria criteria = {};
	enum verdict verdict;

	if (!criteria_parse(&criteria, text, error))
		return explain(&exchange->body, VERDICT_REFUSED, "%s", error);
	verdict = proposal_saved(exchange, host_make_folder(exchange->host), VERDICT_CONTINUE);
	if (verdict == VERDICT_CONTINUE)
		verdict = (criteria.is_signed ? adopt_signed : keep_for_owner)(exchange, &criteria);
	criteria_free(&criteria);
	return verdict;
}

enum verdict answer_propose(struct exchange *exchange)
{
	typeof(exchange->session->proposal) *proposal = &exchange->session->proposal;
	uint32_t offset = get_u32(&exchange->in), total = get_u32(&exchange->in);
	struct bytes piece = exchange->in.rest;
	enum verdict verdict;

	if (exchange->in.failed || !piece.len || total > CRITERIA_MAX_SIZE)
		return VERDICT_MALFORMED;
	if (!offset) {
		free(proposal->text);
		*proposal = (typeof(*proposal)){ .text = malloc(total + 1), .total = total };
		if (!proposal->text)
			return proposal_saved(exchange, -ENOMEM, VERDICT_TOKEN_FAILED);
	}
	if (!proposal->text || total != proposal->total || offset != proposal->len ||
	    piece.len > total - offset)
		return VERDICT_MALFORMED;

	memcpy(proposal->text + offset, piece.data, piece.len);
	proposal->len += piece.len;
	if (proposal->len < total)
		return VERDICT_CONTINUE;
	verdict = proposal_consider(exchange, bytes_of(proposal->text, total));
	free(proposal->text);
	*proposal = (typeof(*proposal)){};
	return verdict;
}
