/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The file that holds a token under its PIN. */
#ifndef TOKEN_STATE_H
#define TOKEN_STATE_H

#include "zia/shared/sealed-file.h"
#include "zia/shared/update.h"

#define STATE_FILE	"state"
#define MAX_BINDINGS	64

struct binding {
	uint8_t key[PUBLIC_KEY_SIZE];
	uint64_t expires;		/* seconds since 1970 */
	char name[NAME_SIZE];
};

struct bindings {
	size_t count;
	struct binding list[MAX_BINDINGS];
};

struct state {
	struct file_key file_key;
	uint8_t session_secret[KEY_SIZE];
	uint8_t box_secret[KEY_SIZE];
	uint8_t authority[PUBLIC_KEY_SIZE];	/* zeros until the owner has accepted one */
	struct bindings bindings;
};

/* Dies unless @folder has a token's state. */
struct sealed_file state_inspect(const char *folder);
/*
 * Both return a negative errno, and -EKEYREJECTED for a wrong key. @update is the token's latest,
 * which is empty before the first. Reading allocates it.
 */
int state_read(const char *folder, const uint8_t key[KEY_SIZE], struct state *state,
	       struct bytes *update);
int state_write(const char *folder, const struct state *state, struct bytes update);

#endif /* TOKEN_STATE_H */
