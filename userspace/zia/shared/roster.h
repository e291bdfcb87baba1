/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a domain's authority knows that is no secret: its devices, its KEKs and who has which. */
#ifndef ZIA_ROSTER_H
#define ZIA_ROSTER_H

#include "cert.h"
#include "kekset.h"

#define ROSTER_MAX_DEVICES	1024
#define ROSTER_MAX_KEKS		1024
#define ROSTER_MAX_MEMBERS	4096

/* A host or a token. One that is revoked stays, so that its key is never certified again. */
struct device {
	struct ncr_cert cert;
	bool revoked;
	uint8_t box_key[PUBLIC_KEY_SIZE];	/* a token's */
	char user[NAME_SIZE];			/* a token's owner */
};

/* A KEK through all its epochs, which count from 1. */
struct kek_entry {
	char name[NCR_WIRE_NAME_SIZE];	/* user:NAME, group:NAME or world:NAME */
	uint8_t id[KEK_ID_SIZE];
	enum ncr_kek_kind kind;
	bool trusted;
	uint32_t oldest;		/* tokens get the epochs from this one... */
	uint32_t newest;		/* ...to this one */
};

struct member {
	uint16_t kek;			/* an index into the roster's KEKs */
	char user[NAME_SIZE];
};

struct roster {
	uint8_t authority[PUBLIC_KEY_SIZE];
	uint64_t serial;		/* grows with every change */
	size_t device_count, kek_count, member_count;
	struct device devices[ROSTER_MAX_DEVICES];
	struct kek_entry keks[ROSTER_MAX_KEKS];
	struct member members[ROSTER_MAX_MEMBERS];
};

void get_roster(struct reader *in, struct roster *roster);
void put_roster(struct writer *out, const struct roster *roster);

#endif /* ZIA_ROSTER_H */
