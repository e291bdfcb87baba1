// SPDX-License-Identifier: GPL-2.0-or-later
/* The command that shows the module's state. */
#include <stdio.h>

#include "commands.h"
#include "common/escape.h"
#include "common/json.h"
#include "common/kernel.h"
#include "common/output.h"
#include "common/report.h"
#include "options.h"
#include "stores.h"

static const struct {
	enum ncr_attr attr;
	const char *key;
	const char *title;
} numbers[] = {
	{ NCR_ATTR_USED_KEYS, "used_keys", "Your open keys" },
	{ NCR_ATTR_USED_SESSIONS, "used_sessions", "Your sessions" },
	{ NCR_ATTR_MAX_KEYS, "max_keys", "Open keys per user" },
	{ NCR_ATTR_MAX_SESSIONS, "max_sessions", "Sessions per user" },
	{ NCR_ATTR_MAX_INPUT, "max_input", "Bytes of unstreamed input" },
	{ NCR_ATTR_MAX_BUFFERED, "max_buffered", "Bytes of it per user" },
};

#define TITLE "%-27s"

static const char *take_id(struct bytes *ids)
{
	return as_hex(bytes_take(ids, NCR_MASTER_ID_SIZE));
}

static void print_json(const struct ncr_params *status, struct bytes ids, int abi)
{
	json_open(NULL, '{');
	json_string("version", VERSION);
	json_number("abi_version", abi);
	json_open("master_keys", '[');
	while (ids.len >= NCR_MASTER_ID_SIZE)
		json_string(NULL, take_id(&ids));
	json_close(']');
	json_bool("legacy", ncr_params_get_u32(status, NCR_ATTR_LEGACY));
	for_each_row(row, numbers)
		json_number(row->key, ncr_params_get_u32(status, row->attr));
	json_open("stores", '[');
	for (struct ncr_store **store = stores(); *store; store++)
		json_string(NULL, ncr_store_path(*store));
	json_close(']');
	json_close('}');
}

static void print_text(const struct ncr_params *status, struct bytes ids, int abi)
{
	printf(TITLE "loaded, interface version %d\n", "Module", abi);
	printf(TITLE "%s\n", "Master key", ids.len >= NCR_MASTER_ID_SIZE ? take_id(&ids) : "none");
	while (ids.len >= NCR_MASTER_ID_SIZE)
		printf(TITLE "%s\n", "Old master key", take_id(&ids));
	printf(TITLE "%s\n", "Legacy algorithms",
	       ncr_params_get_u32(status, NCR_ATTR_LEGACY) ? "on" : "off");
	for_each_row(row, numbers)
		printf(TITLE "%u\n", row->title, ncr_params_get_u32(status, row->attr));
	for (struct ncr_store **store = stores(); *store; store++)
		printf(TITLE "%s\n", "Key store", as_text(bytes_of_string(ncr_store_path(*store))));
}

void cmd_status(void)
{
	const struct ncr_params *status = kernel_status();
	struct bytes ids = attribute(status, NCR_ATTR_MASTER_IDS);
	int abi = (int)must(ncr_version(kernel()), "cannot ask the kernel for its version");

	if (option(OPT_JSON))
		print_json(status, ids, abi);
	else
		print_text(status, ids, abi);
	output_finish();
	if (!ids.len)
		die(STATUS_NOT_READY, "no master key is loaded; run 'ncrtool init' as root");
}
