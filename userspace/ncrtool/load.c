// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdlib.h>

#include "chain.h"
#include "input.h"
#include "load.h"
#include "options.h"
#include "password.h"
#include "report.h"

static struct keyfile file;

static void wipe(void)
{
	keyfile_wipe(&file);
}

/* Returns false if the password is not the one. */
static bool parse(struct bytes data, const char *password, const char *source)
{
	int err;

	keyfile_wipe(&file);
	err = keyfile_parse(&file, data, password);
	if (err && err != -EKEYREJECTED)
		die(status_of(-err), "%s %s", source, file.error);
	return !err;
}

static void unlock(struct bytes data, const char *path)
{
	const char *source = input_name(path), *password_path = option(OPT_PASSWORD_FILE);
	const char **guess;

	if (password_path && input_is_stdin(password_path) && input_is_stdin(path))
		die(STATUS_USAGE, "the key and its password cannot both come from standard input");
	guess = password_path ? password_from_file(password_path) : password_from_terminal(source);
	for (; *guess; guess++)
		if (parse(data, *guess, source))
			return;
	die(STATUS_BAD_INPUT, "wrong password for %s, or the file is damaged; check %s", source,
	    password_path ? "the first line of the password file" : "it and try again");
}

const struct keyfile *load_keyfile(const char *path)
{
	struct bytes data = input_slurp(path, "a key file");

	if (atexit(wipe))
		die(STATUS_SYSTEM, "out of memory");
	if (!parse(data, "", input_name(path)))
		unlock(data, path);
	return &file;
}

const struct ncr_params *load_public_key(const char *path)
{
	const char *source = input_name(path);
	const struct ncr_params *key;
	struct chain chain;

	load_keyfile(path);
	if (file.private_key)
		die(STATUS_BAD_INPUT, "%s holds a private key; give the public key alone", source);
	if (file.public_count > 1)
		die(STATUS_BAD_INPUT, "%s holds several public keys; put each in a file of its own",
		    source);
	if (file.public_key)
		return file.public_key;

	chain = chain_build(&file, bytes_of(NULL, 0), source);
	key = chain.count ? cert_public_key(chain.certs[0]) : NULL;
	if (!key)
		die(STATUS_BAD_INPUT, "%s holds no public key of a supported type", source);
	return key;
}
