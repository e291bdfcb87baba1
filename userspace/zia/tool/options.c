// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>

#include "common/account.h"
#include "common/report.h"
#include "options.h"

const struct option_row zia_options[OPT_COUNT] = {
	/* Volumes */
	[OPT_KEK] = { "kek", "LIST", "KEKs on your token, by name (your own)", true },
	[OPT_KEY] = { "key", "NAME", "a stored key of purpose directory, in place of a token",
		      false },
	[OPT_BACKUP] = { "backup", "FILE", "also write the key to this new file", false },
	[OPT_NO_BACKUP] = { "no-backup", NULL, "let the key's volumes be lost with the master key",
			    false },
	[OPT_OPTIONS] = { "options", "LIST", "mount options, such as plaintext_ttl=10,ro", true },
	[OPT_SIZE] = { "size", "SIZE", "the most that it holds, such as 2G (half of the memory)",
		       false },
	[OPT_OWNER] = { "owner", "USER", "whose directory it is (whoever ran sudo, or you)",
			false },
	[OPT_CONTENTS] = { "contents", NULL, "also read every file, and name what is damaged",
			   false },
	[OPT_REPAIR] = { "repair", NULL, "mend what can be mended", false },
	[OPT_ESCROW] = { "escrow", "PATH", "a copy of the escrow, or the domain's folder", false },
	[OPT_BACKUPS] = { "backups", "FILES", "local keys' backup files", true },
	[OPT_EXEC] = { "exec", "COMMAND", "run this with the shell, in place of printing", false },
	[OPT_ON] = { "on", "LIST", "only these: start, departure, return, change, expiry", true },
	[OPT_RECOVERY] = { "recovery", NULL, "use the recovery code in place of the token", false },
	[OPT_FOR] = { "for", "TIME", "how long that lasts, such as 15m or 2d (8h)", false },

	/* The domain and pairing */
	[OPT_FIDO2] = { "fido2", NULL, "the token is the security key that is plugged in", false },
	[OPT_BLUETOOTH] = { "bluetooth", NULL, "reach the token over Bluetooth LE", false },
	[OPT_NEAR] = { "near", "DBM", "the weakest Bluetooth signal that is near, such as -70",
		       false },
	[OPT_NAME] = { "name", "NAME", "a new token's name (USER-token)", false },
	[OPT_REPLACES] = { "replaces", "TOKEN",
			   "revoke that lost token, and give this one its KEKs", false },
	[OPT_KEEP_KEKS] = { "keep-keks", NULL, "give the revoked token's KEKs no new epochs",
			    false },
	[OPT_DAYS] = { "days", "N", "how long a certificate is valid (1826)", false },
	[OPT_MEMBERS] = { "members", "LIST", "the users who get it", true },
	[OPT_TRUSTED] = { "trusted", NULL, "lease it only to hosts that attest", false },
	[OPT_PASSPHRASE] = { "passphrase", NULL,
			     "ask for a passphrase, in place of a recovery code", false },
	[OPT_NEW_PASSWORD_FILE] = { "new-password-file", "FILE",
				    "its first line is the new passphrase", false },
	[OPT_DOMAIN] = { "domain", "DIR", "the domain's folder, as $ZIA_DOMAIN names it", false },

	/* Attestation */
	[OPT_HOST] = { "host", "NAME", "which host (the only one)", false },
	[OPT_REPLACE] = { "replace", NULL, "withdraw every earlier approval", false },

	/* Many commands */
	[OPT_USER] = { "user", "USER", "whose token (yours); root may name another", false },
	[OPT_PASSWORD_FILE] = { "password-file", "FILE", "its first line is the passphrase",
				false },
	[OPT_PIN_FILE] = { "pin-file", "FILE", "its first line is the security key's PIN", false },
	[OPT_STORE] = { "store", "DIR", "use this key store alone, as $NCR_STORE does", false },
	[OPT_JSON] = { "json", NULL, "print JSON", false },
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

uid_t option_user(const char *fallback)
{
	const char *name = option(OPT_USER) ?: fallback;
	uid_t uid = name ? user_parse(name) : geteuid();

	if (geteuid() && uid != geteuid())
		die(STATUS_REFUSED, "only root can name another user");
	return uid;
}
