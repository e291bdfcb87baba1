// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

#include "common/account.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/password.h"
#include "common/report.h"
#include "common/stores.h"
#include "inventory.h"
#include "options.h"
#include "softhsm/import.h"
#include "stores.h"
#include "table.h"
#include "token.h"

enum { COL_LABEL, COL_OWNER, COL_PIN, COL_KEYS, COL_SERIAL, COL_STORE, COLUMNS };

static const struct holding *token_search(const char *label)
{
	size_t damaged;
	const struct holding *holding = inventory(false, &damaged);

	while (holding && !(holding->parent && !strcmp(holding->named.label, label)))
		holding = holding->next;
	return holding;
}

static const struct holding *token_find(const char *label)
{
	const struct holding *token = token_search(label);

	if (!token)
		die(STATUS_NOT_FOUND, "there is no token called '%s'; see 'ncrtool token list'",
		    label);
	return token;
}

struct ncr_named token_plan(const char *label, uid_t uid)
{
	struct ncr_named named = { .owner = option(OPT_OWNER) ? user_parse(option(OPT_OWNER)) : uid };
	const struct passwd *user = getpwuid(named.owner);

	named.group = user ? user->pw_gid : getegid();
	if (geteuid() && named.owner != geteuid())
		die(STATUS_REFUSED, "only root can make a token for another user");
	if (strlen(label) > NCR_MAX_TOKEN_LABEL)
		die(STATUS_USAGE, "a token's label has at most %d bytes", NCR_MAX_TOKEN_LABEL);
	if (token_search(label))
		die(STATUS_CONFLICT, "there is a token called '%s' already", label);
	memcpy(named.label, label, strlen(label));
	return named;
}

static const char *token_new_pin(void)
{
	const char *pin, *again;

	if (option(OPT_PIN_FILE)) {
		pin = password_from_file(option(OPT_PIN_FILE))[0];
	} else {
		pin = password_ask("New PIN: ");
		again = pin ? password_ask("Again: ") : NULL;
		if (!again || strcmp(pin, again) != 0)
			die(STATUS_USAGE, "type the same PIN twice on a terminal, or give --pin-file");
	}
	if (!pin || !*pin || strlen(pin) > NCR_MAX_PIN)
		die(STATUS_BAD_INPUT, "a PIN has 1 to %d bytes", NCR_MAX_PIN);
	return pin;
}

static void token_set_pin(struct ncr_store *token, enum ncr_pin which, const char *pin)
{
	must(ncr_named_set_pin(token, which, pin, strlen(pin)), "cannot set the PIN");
}

static void cmd_token_create(void)
{
	struct ncr_named named = token_plan(operand(0), geteuid());
	const char *pin = option(OPT_PIN_FILE) ? token_new_pin() : NULL;
	struct ncr_store *token;

	must(ncr_named_create(stores()[0], &named, NULL, 0, &token), "cannot make the token");
	if (pin)
		token_set_pin(token, NCR_PIN_USER, pin);
}

static void cmd_token_set_pin(void)
{
	const struct holding *token = token_find(operand(0));

	token_set_pin(token->store, option(OPT_SO) ? NCR_PIN_SO : NCR_PIN_USER, token_new_pin());
}

static void cmd_token_delete(void)
{
	const struct holding *token = token_find(operand(0));
	size_t count = store_find(token->store, 0, NULL).count;

	if (count && !option(OPT_FORCE))
		die(STATUS_CONFLICT, "'%s' holds %zu objects; add --force to delete them too",
		    operand(0), count);
	must(ncr_named_remove(token->parent, token->store), "cannot delete '%s'", operand(0));
}

static void token_describe(const struct holding *token, const char *row[COLUMNS])
{
	const struct ncr_named *named = &token->named;
	size_t keys = store_find(token->store, NCR_KIND_KEY, NULL).count;

	row[COL_LABEL] = as_text(bytes_of_string(named->label));
	row[COL_OWNER] = user_name(named->owner);
	row[COL_PIN] = named->has_pin[NCR_PIN_USER] ? "yes" : "no";
	row[COL_KEYS] = xformat("%zu", keys);
	row[COL_SERIAL] = xformat("%016" PRIx64, named->serial);
	row[COL_STORE] = as_text(bytes_of_string(ncr_store_path(token->parent)));
	if (!option(OPT_JSON))
		return;
	json_open(NULL, '{');
	json_string("label", named->label);
	json_string("owner", row[COL_OWNER]);
	json_bool("pin", named->has_pin[NCR_PIN_USER]);
	json_bool("so_pin", named->has_pin[NCR_PIN_SO]);
	json_number("keys", keys);
	json_string("serial", row[COL_SERIAL]);
	json_string("store", ncr_store_path(token->parent));
	json_close('}');
}

static void cmd_token_list(void)
{
	static const char *const headings[] = { "LABEL", "OWNER", "PIN", "KEYS", "SERIAL", "STORE" };
	size_t damaged, rows = 1;
	const struct holding *all = inventory(!geteuid() && !stores_override(), &damaged);
	const char **cells;

	for (const struct holding *token = all; token; token = token->next)
		rows++;
	cells = memcpy(xalloc(rows * sizeof(headings)), headings, sizeof(headings));
	if (option(OPT_JSON))
		json_open(NULL, '[');
	for (rows = 1; all; all = all->next)
		if (all->parent)
			token_describe(all, cells + COLUMNS * rows++);
	if (option(OPT_JSON))
		json_close(']');
	else if (rows > 1)
		table_print(cells, rows, COLUMNS);
	output_finish();
	if (damaged)
		die(STATUS_BAD_INPUT, "%zu of the tokens or stores cannot be read", damaged);
}

const struct command token_commands[] = {
	{
		"token create", "LABEL", cmd_token_create,
		"make a PKCS#11 token for one application",
		"Only its owner and root can see it. Other commands work in it with --in LABEL.\n"
		"It has a PIN only if --pin-file is given.\n",
		"  ncrtool token create dns --owner knot --pin-file pin.txt\n",
		.options = OPT(OWNER) | OPT(PIN_FILE),
	}, {
		"token list", "", cmd_token_list,
		"show the named tokens",
		"Root sees every user's.\n",
		"  ncrtool token list\n",
		.options = OPT(JSON),
	}, {
		"token set-pin", "LABEL", cmd_token_set_pin,
		"give a named token a new PIN",
		"Its owner and root need not know the old one.\n",
		"  ncrtool token set-pin dns\n",
		.options = OPT(PIN_FILE) | OPT(SO),
	}, {
		"token delete", "LABEL", cmd_token_delete,
		"remove a named token",
		"One that is not empty needs --force. This cannot be undone.\n",
		"  ncrtool token delete dns\n",
		.options = OPT(FORCE),
	}, {
		"token import", "SOFTHSM-TOKEN", cmd_token_import,
		"copy a SoftHSM token, with all its keys",
		"SOFTHSM-TOKEN is its label or its directory, which is only read. The copy has\n"
		"its label, serial, slot, PIN and, unless --owner is given, its owner. Whatever\n"
		"cannot be taken is named, and the exit status is then 6.\n",
		"  ncrtool token import dns\n"
		"  ncrtool token import /backup/tokens/0b1c... --owner knot --pin-file pin.txt\n",
		.options = OPT(OWNER) | OPT(PIN_FILE),
	},
	{ }
};
