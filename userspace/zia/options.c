// SPDX-License-Identifier: GPL-2.0-or-later
#include "options.h"

const struct option_row zia_options[OPT_COUNT] = {
	/* Volumes */
	[OPT_KEK] = { "kek", "LIST", "KEKs on your token, by name (your own)", true },
	[OPT_KEY] = { "key", "NAME", "a stored key of purpose directory, in place of a token" },
	[OPT_BACKUP] = { "backup", "FILE", "also write the key to this new file" },
	[OPT_OPTIONS] = { "options", "LIST", "mount options, such as plaintext_ttl=10,ro", true },
	[OPT_SIZE] = { "size", "SIZE", "the most that it holds, such as 2G (half of the memory)" },
	[OPT_OWNER] = { "owner", "USER", "whose directory it is (whoever ran sudo, or you)" },
	[OPT_REPAIR] = { "repair", NULL, "mend what can be mended" },
	[OPT_ESCROW] = { "escrow", "PATH", "a copy of the escrow, or the domain's folder" },
	[OPT_BACKUPS] = { "backups", "FILES", "local keys' backup files", true },
	[OPT_EXEC] = { "exec", "COMMAND", "run this with the shell, in place of printing" },
	[OPT_ON] = { "on", "LIST", "only these: start, departure, return, change", true },

	/* The domain and pairing */
	[OPT_NAME] = { "name", "NAME", "a new token's name (USER-token)" },
	[OPT_REPLACES] = { "replaces", "TOKEN",
			   "revoke that lost token, and give this one its KEKs" },
	[OPT_KEEP_KEKS] = { "keep-keks", NULL, "give the revoked token's KEKs no new epochs" },
	[OPT_DAYS] = { "days", "N", "how long a certificate is valid (1826)" },
	[OPT_MEMBERS] = { "members", "LIST", "the users who get it", true },
	[OPT_TRUSTED] = { "trusted", NULL, "lease it only to hosts that attest" },
	[OPT_PASSPHRASE] = { "passphrase", NULL,
			     "ask for a passphrase, in place of a recovery code" },
	[OPT_NEW_PASSWORD_FILE] = { "new-password-file", "FILE",
				    "its first line is the new passphrase" },
	[OPT_DOMAIN] = { "domain", "DIR", "the domain's folder, as $ZIA_DOMAIN names it" },

	/* Attestation */
	[OPT_HOST] = { "host", "NAME", "which host (the only one)" },
	[OPT_REPLACE] = { "replace", NULL, "withdraw every earlier approval" },

	/* Many commands */
	[OPT_USER] = { "user", "USER", "whose token (yours); root may name another" },
	[OPT_PASSWORD_FILE] = { "password-file", "FILE", "its first line is the passphrase" },
	[OPT_STORE] = { "store", "DIR", "use this key store alone, as $NCR_STORE does" },
	[OPT_JSON] = { "json", NULL, "print JSON" },
	[OPT_HELP] = { "help", NULL, "show this help" },
	[OPT_VERSION] = { "version", NULL, "show the version" },
};
