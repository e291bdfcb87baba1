// SPDX-License-Identifier: GPL-2.0-or-later
/* Sends tokens their updates, and remembers which have arrived. It needs no secret. */
#include <endian.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/report.h"
#include "conversation.h"
#include "domain.h"
#include "zia/shared/config.h"
#include "zia/shared/fido2.h"
#include "zia/tool/options.h"

#define PATIENCE_MS 10000

static const char *const refusals[] = {
	[DELIVERY_DONE] = "something else answers there",
	[DELIVERY_LOCKED] = "it is locked",
	[DELIVERY_REFUSED] = "the token there is another, or has yet to join this domain",
	[DELIVERY_STALE] = "it has a later update or newer KEKs, so this escrow is an old copy",
	[DELIVERY_NOT_SAVED] = "it cannot save its state",
};

/* The file has one line: the serial of the last update that arrived, and the address. */
static const char *record_path(const struct device *token)
{
	return xformat("%s.sent", update_path(token));
}

static const char *deliver_recorded(const struct device *token, size_t word)
{
	struct config file;

	config_open(&file, record_path(token));
	return config_next(&file) && file.word_count == 2 ? file.words[word] : NULL;
}

static const char *serial_text(const struct update *update)
{
	return xformat("%llu", (unsigned long long)update->serial);
}

bool is_delivered(const struct device *token)
{
	const struct update *update = update_stored(token);

	return update && !strcmp(deliver_recorded(token, 0) ?: "", serial_text(update));
}

const char *known_address(const struct device *token)
{
	const char *text = deliver_recorded(token, 1);
	struct address address;

	return text && address_parse(&address, text) ? text : NULL;
}

static const char *send_update(struct conversation *talk, const struct update *update,
			       unsigned int patience_ms)
{
	struct bytes whole = update->whole;
	uint64_t deadline = now_ms() + patience_ms;
	struct wire_receipt reply;
	uint32_t offset = 0, furthest = 0;

	do {
		struct wire_piece piece = {
			.header = wire_header(WIRE_PIECE, talk->number),
			.offset = htole32(offset), .length = htole32(whole.len),
		};

		memcpy(piece.data, whole.data + offset, MIN(whole.len - offset, DELIVERY_PIECE));
		if (!conversation_ask(talk, bytes_of(&piece, sizeof(piece)), &reply, sizeof(reply),
				      ms_until(deadline)))
			return talk->trouble;
		if (reply.status == DELIVERY_DONE && update_has_receipt(update, reply.receipt))
			return NULL;
		if (reply.status != DELIVERY_MORE)
			return refusals[reply.status < ARRAY_SIZE(refusals) ? reply.status :
					DELIVERY_DONE];
		offset = le32toh(reply.received) < whole.len ? le32toh(reply.received) : 0;
		if (offset > furthest)
			deadline = now_ms() + patience_ms;
		furthest = MAX(furthest, offset);
	} while (ms_until(deadline));
	return "the transfer makes no progress";
}

static void record_delivery(const struct device *token, const struct update *update,
			    const char *address)
{
	file_replace(record_path(token),
		     bytes_of_string(xformat("%s %s\n", serial_text(update), address)), 0600);
}

bool deliver_to_security_key(const struct device *token)
{
	const struct update *update = update_stored(token);

	if (!update || access(fido2_credential_path(token->cert.key), F_OK))
		return false;
	file_replace(fido2_update_path(token->cert.key), update->whole, 0600);
	record_delivery(token, update, FIDO2_WORD);
	return true;
}

const char *deliver_in(struct conversation *talk, const struct device *token, const char *address,
		       unsigned int patience_ms)
{
	const struct update *update = update_stored(token);
	const char *trouble;

	if (!update)
		return "its update is missing or damaged, and 'zia domain renew' makes another";
	if (deliver_to_security_key(token))
		return NULL;
	if (talk->address.kind == ADDRESS_FIDO2)
		return "it is a security key that is not paired here";
	trouble = send_update(talk, update, patience_ms);
	if (!trouble)
		record_delivery(token, update, address);
	return trouble;
}

static const char *deliver(const struct device *token, const char *address,
			   unsigned int patience_ms)
{
	struct conversation talk;
	const char *trouble;

	if (!address)
		return "its address is not known";
	talk = conversation_start(address, token->cert.key);
	trouble = deliver_in(&talk, token, address, patience_ms);
	conversation_end(&talk);
	return trouble;
}

static bool deliver_and_tell(const struct device *token, const char *address,
			     unsigned int patience_ms)
{
	const char *name = token->cert.name, *trouble = deliver(token, address, patience_ms);

	if (trouble)
		note("the token %s lacks its update: %s; run 'zia domain deliver %s ADDRESS', "
		     "or 'zia-token import' on '%s'", name, trouble, name, update_path(token));
	else
		printf("The token %s has its update.\n", name);
	return !trouble;
}

bool deliver_all(struct escrow *escrow, unsigned int patience_ms)
{
	bool all = true;

	fflush(stdout);
	for_each_device(device, escrow)
		if (device_is_token(device) && !device->revoked && !is_delivered(device))
			all &= deliver_and_tell(device, known_address(device), patience_ms);
	return all;
}

void cmd_domain_deliver(void)
{
	struct escrow *escrow = escrow_read(domain_path(ESCROW_FILE));
	const struct device *token = operand(0) ? device_named(escrow, operand(0)) : NULL;

	if (token && !device_is_token(token))
		die(STATUS_USAGE, "%s is a host; copy '%s' there, for 'zia domain import'",
		    token->cert.name, update_path(token));
	if (token ? !deliver_and_tell(token, operand(1) ?: known_address(token), PATIENCE_MS) :
	    !deliver_all(escrow, PATIENCE_MS))
		die(STATUS_NOT_READY, "not every update has arrived");
}
