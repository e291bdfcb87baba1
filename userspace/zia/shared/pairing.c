// SPDX-License-Identifier: GPL-2.0-or-later
#include <sodium.h>
#include <stdio.h>

#include "common/digest.h"
#include "pairing.h"

_Static_assert(sizeof(struct wire_offer) == sizeof(struct wire_identity), "no amplification");

static const char *const verdicts[] = {
	[VERDICT_DECLINED] = "the token's owner did not approve the host",
	[VERDICT_FOREIGN] = "the host and the token belong to different domains",
	[VERDICT_REVOKED] = "the domain has revoked the host or the token",
	[VERDICT_OUT_OF_DATE] = ("the host's certificate is out of date by the token's clock; "
				 "set that clock, or run 'zia domain renew'"),
};

struct ncr_wire_header wire_header(uint8_t type, __le32 session)
{
	return (struct ncr_wire_header){ NCR_WIRE_VERSION, type, .session = session };
}

bool wire_header_parse(struct ncr_wire_header *header, struct bytes datagram)
{
	struct reader in = READER(datagram);

	get_bytes(&in, header, sizeof(*header));
	return header->version == NCR_WIRE_VERSION && !header->reserved[0] && !header->reserved[1];
}

static void pairing_hash(uint8_t digest[NCR_WIRE_HASH_SIZE], const char *label,
			 const struct wire_reveal *reveal, const struct wire_identity *identity)
{
	DIGEST(digest, bytes_of_string(label), bytes_of(reveal, sizeof(*reveal)),
	       bytes_of(identity, identity ? sizeof(*identity) : 0));
}

void pairing_commit(uint8_t commitment[NCR_WIRE_HASH_SIZE], const struct wire_reveal *reveal)
{
	pairing_hash(commitment, "NCR pairing offer 1", reveal, NULL);
}

void pairing_code(char code[PAIRING_CODE_SIZE], const struct wire_reveal *reveal,
		  const struct wire_identity *identity)
{
	uint8_t digest[NCR_WIRE_HASH_SIZE];
	struct reader in = READER(bytes_of(digest, sizeof(digest)));
	unsigned int number;

	pairing_hash(digest, "NCR pairing code 1", reveal, identity);
	number = get_u64(&in) % 1000000;
	snprintf(code, PAIRING_CODE_SIZE, "%03u %03u", number / 1000, number % 1000);
}

const char *verdict_text(enum verdict verdict)
{
	if (verdict >= ARRAY_SIZE(verdicts) || !verdicts[verdict])
		return "the token gave an unknown answer";
	return verdicts[verdict];
}
