// SPDX-License-Identifier: GPL-2.0-or-later
/* Finding hosts, and the commands that are about their TPMs. */
#include "hosts.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/escape.h"
#include "common/file.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/report.h"
#include "files.h"
#include "subcommands.h"
#include "zia/shared/places.h"
#include "zia/tool/options.h"

#define NAME_MAX_SIZE	64
#define KEY_SHOWN	8

static struct known_host *known_hosts(void)
{
	const char *token = token_folder(NULL), *top = xformat("%s/" RECORD_FOLDER, token);
	struct known_host *hosts = NULL, *host;
	struct dirent **entries;
	struct bytes name;
	int count;

	if (access(token, F_OK) && errno == ENOENT)
		die(STATUS_NOT_FOUND,
		    "there is no token in '%s'; run this on the token's device, or set $ZIA_TOKEN",
		    token);
	count = scandir(top, &entries, NULL, alphasort);
	if (count < 0 && errno != ENOENT)
		die_errno("cannot read '%s'", top);
	for (int i = count - 1; i >= 0; free(entries[i--])) {
		host = xalloc(sizeof(*host));
		host->key = xformat("%s", entries[i]->d_name);
		host->folder = xformat("%s/%s", top, host->key);
		if (*host->key == '.' ||
		    file_read(xformat("%s/" RECORD_NAME, host->folder), NAME_MAX_SIZE, &name))
			continue;
		host->name = as_text(name);
		host->next = hosts;
		hosts = host;
	}
	if (count >= 0)
		free(entries);
	return hosts;
}

const struct known_host *chosen_host(void)
{
	const char *wanted = option(OPT_HOST);
	const struct known_host *found = NULL;

	for (const struct known_host *host = known_hosts(); host; host = host->next) {
		if (wanted && strcmp(host->name, wanted) &&
		    (strlen(wanted) < KEY_SHOWN || strncmp(host->key, wanted, strlen(wanted))))
			continue;
		if (found)
			die(STATUS_CONFLICT,
			    "several hosts fit; give --host a %s from 'zia attest list'",
			    wanted ? "key" : "name");
		found = host;
	}
	if (!found && wanted)
		die(STATUS_NOT_FOUND, "no host '%s' attests here; see 'zia attest list'", wanted);
	if (!found)
		die(STATUS_NOT_FOUND, "no host attests here yet; start zia-attest on a paired one");
	return found;
}

struct criteria host_read(const struct known_host *host, const char *name)
{
	char error[CRITERIA_ERROR_SIZE];
	struct criteria criteria = {};

	if (!record_read_criteria(host->folder, name, &criteria, error))
		die(STATUS_BAD_INPUT, "cannot use '%s/%s': %s; mend or remove it", host->folder,
		    name, error);
	return criteria;
}

void host_check(const struct known_host *host, int err)
{
	errno = -err;
	if (err == -EFBIG)
		die(STATUS_BAD_INPUT, "criteria hold 64 MiB and 32 'require' lines at most");
	if (err)
		die_errno("cannot write in '%s'", host->folder);
}

/* As people type it: in either case, and with any separators. */
static const char *digits_of(const char *code)
{
	char *digits = xformat("%s", code), *end = digits;

	for (; *code; code++)
		if (!strchr("-: \t\r\n", *code))
			*end++ = tolower((unsigned char)*code);
	*end = '\0';
	return digits;
}

/* NULL if the host has no such keys. */
static const char *code_in(const struct known_host *host, const char *name, struct tpm_keys *keys)
{
	char *code = xalloc(TPM_CODE_SIZE);

	if (record_read_keys(host->folder, name, keys))
		return NULL;
	endorsement_code(code, &keys->endorsement);
	return code;
}

void attest_enrol(void)
{
	const struct known_host *found = NULL;
	struct tpm_keys keys, found_keys;

	for (const struct known_host *host = option(OPT_HOST) ? chosen_host() : known_hosts(); host;
	     host = option(OPT_HOST) ? NULL : host->next) {
		const char *code = code_in(host, RECORD_CANDIDATE, &keys);

		if (!code || strcmp(digits_of(code), digits_of(operand(0))))
			continue;
		if (found)
			die(STATUS_CONFLICT, "several hosts offer that TPM; name one with --host");
		found = host;
		found_keys = keys;
	}
	if (!found)
		die(STATUS_NOT_FOUND,
		    "no host is offering that TPM; check the code, and that zia-attest runs there");
	host_check(found, record_write_keys(found->folder, RECORD_ENROLLED, &found_keys));
	host_check(found, record_remove(found->folder, RECORD_CANDIDATE));
	printf("Enrolled the TPM of %s. 'zia attest diff' shows what awaits approval.\n",
	       found->name);
}

void attest_forget(void)
{
	const struct known_host *host = chosen_host();

	host_check(host, record_forget(host->folder));
}

/* The code of a TPM that is only offered stays hidden: it has to be read on the host. */
static void list_host(const struct known_host *host)
{
	struct criteria criteria = host_read(host, RECORD_CRITERIA);
	uint32_t period = criteria.period ?: PERIOD_DEFAULT;
	struct tpm_keys keys;
	const char *code = code_in(host, RECORD_ENROLLED, &keys);
	bool offers = code_in(host, RECORD_CANDIDATE, &keys);

	if (option(OPT_JSON)) {
		json_open(NULL, '{');
		json_string("name", host->name);
		json_string("key", host->key);
		json_string("tpm", code);
		json_bool("offers_tpm", offers);
		json_number("period", period);
		json_number("rules", criteria.count);
		json_close('}');
	} else {
		printf("%-16s %.*s %-29s %6u %7zu%s\n", host->name, KEY_SHOWN, host->key,
		       code ?: "not enrolled", period, criteria.count,
		       offers ? "  offers a TPM" : "");
	}
	criteria_free(&criteria);
}

void attest_list(void)
{
	const struct known_host *hosts = known_hosts();

	if (option(OPT_JSON))
		json_open(NULL, '[');
	else
		printf("%-16s %-*s %-29s %6s %7s\n", "HOST", KEY_SHOWN, "KEY", "TPM", "PERIOD",
		       "RULES");
	for (const struct known_host *host = hosts; host; host = host->next)
		list_host(host);
	if (option(OPT_JSON))
		json_close(']');
}
