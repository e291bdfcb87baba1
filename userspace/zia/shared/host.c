// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>
#include <sodium.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/options.h"
#include "host.h"
#include "places.h"

const char *host_path(const char *name)
{
	return xformat("%s/%s", host_folder(), name);
}

int host_update_read(struct update *update)
{
	struct bytes data;

	return file_read(host_path(HOST_UPDATE), UPDATE_MAX_SIZE, &data) ?:
	       update_parse(update, data);
}

const char *enrolment_parse(struct enrolment *enrolment, const struct config *line)
{
	const char *const *word = line->words;
	const struct passwd *account;
	size_t len;

	if (line->word_count != 3)
		return "it needs three words: a user, the token's key and the token's address";
	account = getpwnam(word[0]);
	if (account)
		enrolment->uid = account->pw_uid;
	else if (!parse_number(word[0], &enrolment->uid))
		return xformat("there is no user '%s'", word[0]);
	if (sodium_hex2bin(enrolment->key, PUBLIC_KEY_SIZE, word[1], strlen(word[1]), NULL, &len,
			   NULL) || len != PUBLIC_KEY_SIZE)
		return "the key is not the 64 hexadecimal digits that 'zia-token status' shows";
	if (!address_parse(&enrolment->address, word[2]))
		return xformat("'%s' is not %s", word[2], ADDRESS_FORMS);
	return NULL;
}
