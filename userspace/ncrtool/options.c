// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "common/json.h"
#include "common/memory.h"
#include "common/report.h"
#include "options.h"

const struct option_row ncrtool_options[OPT_COUNT] = {
	[OPT_TYPE] = { "type", "TYPE", "the key's type, as 'ncrtool generate --help' lists them",
		       false },
	[OPT_WITH] = { "with", "KEY", "the wrapping key", false },
	[OPT_FROM] = { "from", "KEY", "the key to derive from", false },
	[OPT_PEER] = { "peer", "FILE", "the other party's public key or certificate", false },
	[OPT_SUBJECT] = { "subject", "NAME", "such as CN=example.org,O=Example or /CN=a/O=b",
			  false },
	[OPT_SAN] = { "san", "LIST", "other names: hosts, addresses, e-mail, URIs", true },
	[OPT_DAYS] = { "days", "N", "how long it is valid (365)", false },
	[OPT_CA] = { "ca", NULL, "let it sign other certificates", false },
	[OPT_REPLACE] = { "replace", NULL, "replace a CA's certificate with a lesser one", false },
	[OPT_PASSWORD_FILE] = { "password-file", "FILE", "its first line is the password", false },
	[OPT_PUBLIC] = { "public", NULL, "the public key alone", false },
	[OPT_CERTIFICATE] = { "certificate", NULL, "the certificate alone", false },
	[OPT_FORMAT] = { "format", "FORMAT", "one of the formats above", false },
	[OPT_ALGORITHM] = { "algorithm", "NAME", "one of the algorithms below", false },
	[OPT_HASH] = { "hash", "NAME", "sha256 (the default), sha384, sha512, sha3-256...", false },
	[OPT_PREHASHED] = { "prehashed", NULL, "the input is the message's digest, or ML-DSA's mu",
			    false },
	[OPT_CONTEXT] = { "context", "BYTES", "ML-DSA's context; BYTES is hexadecimal, or text:...",
			  false },
	[OPT_SALT_LENGTH] = { "salt-length", "N", "bytes of PSS salt (the digest's length)",
			      false },
	[OPT_IV] = { "iv", "BYTES", "the IV or nonce; BYTES is hexadecimal, or text:...", false },
	[OPT_AAD] = { "aad", "BYTES", "data that is authenticated but not encrypted", false },
	[OPT_LABEL] = { "label", "BYTES", "OAEP's label", false },
	[OPT_SALT] = { "salt", "BYTES", "HKDF's salt; BYTES is hexadecimal, or text:...", false },
	[OPT_INFO] = { "info", "BYTES", "HKDF's context", false },
	[OPT_USAGE] = { "usage", "LIST", "any of sign, verify, encrypt, decrypt and derive", true },
	[OPT_OWNER] = { "owner", "USER", "who may use the key (you); root may name another",
			false },
	[OPT_GROUP] = { "group", "GROUP", "let this group use it too", false },
	[OPT_EXPORTABLE] = { "exportable", NULL, "let its users read the key", false },
	[OPT_WRAPPABLE] = { "wrappable", NULL, "let it leave by 'ncrtool wrap'", false },
	[OPT_HASHABLE] = { "hashable", NULL, "let its users hash the secret key", false },
	[OPT_WRAPPING] = { "wrapping", NULL, "the key wraps other keys, and does nothing else",
			   false },
	[OPT_TOKEN] = { "token", NULL,
			"a private key that works only while its owner's token is near", false },
	[OPT_SERVICE] = { "service", "NAME", "only this systemd service, and root, may use it", false },
	[OPT_CGROUP] = { "cgroup", "PATH", "only processes in or below this cgroup, and root", false },
	[OPT_RATE] = { "rate", "N/TIME", "at most so many uses, such as 100/s or 5/day", false },
	[OPT_LAST_DAY] = { "last-day", "DATE", "it works until the end of this day, in UTC", false },
	[OPT_AUDIT] = { "audit", NULL, "put every use in the audit log", false },
	[OPT_NO_AUDIT] = { "no-audit", NULL, "stop that", false },
	[OPT_BARE] = { "bare", NULL, "an exportable key alone, as other products wrap it", false },
	[OPT_PIN_FILE] = { "pin-file", "FILE", "its first line is the token's PIN", false },
	[OPT_SO] = { "so", NULL, "the security officer's PIN, not the user's", false },
	[OPT_MASTER_FILE] = { "master-file", "FILE", "in place of /var/lib/ncr/master.key", false },
	[OPT_FORCE] = { "force", NULL, "go on, though stored keys may then never open again",
			false },
	[OPT_RETIRE] = { "retire", NULL, "make no new master key, and drop the old ones", false },
	[OPT_UNDO] = { "undo", NULL, "keep the master keys in a plain file again", false },
	[OPT_ID] = { "id", "HEX", "choose among keys of one name, or give a new key its id",
		     false },
	[OPT_WITH_ID] = { "with-id", "HEX", "choose among wrapping keys that have the same name",
			  false },
	[OPT_ALL] = { "all", NULL, "for root: every user's and service's store too", false },
	[OPT_JSON] = { "json", NULL, "print JSON", false },
	[OPT_PROMETHEUS] = { "prometheus", NULL, "print Prometheus's text format", false },
	[OPT_IN] = { "in", "TOKEN", "work in this named token", false },
	[OPT_STORE] = { "store", "DIR", "use this key store alone, as $NCR_STORE does", false },
	[OPT_HELP] = { "help", NULL, "show this help", false },
	[OPT_VERSION] = { "version", NULL, "show the version", false },
};

static const struct {
	const char *name;
	enum format format;
} formats[] = {
	{ "pem", FORMAT_PEM }, { "der", FORMAT_DER }, { "ssh", FORMAT_SSH },
	{ "openssh", FORMAT_SSH }, { "raw", FORMAT_RAW }, { "hex", FORMAT_HEX },
	{ "base64", FORMAT_BASE64 },
};

enum format option_format(unsigned int allowed, enum format fallback)
{
	const char *choices = NULL;

	if (!option(OPT_FORMAT))
		return fallback;
	for_each_row(row, formats) {
		if (!(allowed & row->format))
			continue;
		if (!strcasecmp(row->name, option(OPT_FORMAT)))
			return row->format;
		choices = choices ? xformat("%s or %s", choices, row->name) : row->name;
	}
	die(STATUS_USAGE, "the format '%s' does not suit this; use %s", option(OPT_FORMAT),
	    choices);
}

void output_result(const char *label, const char *key, const char *text)
{
	size_t len = strlen(text);

	if (!option(OPT_JSON)) {
		printf("%s%s", text, len && text[len - 1] == '\n' ? "" : "\n");
		return;
	}
	json_open(NULL, '{');
	json_string("name", label);
	json_string(key, text);
	json_close('}');
}
