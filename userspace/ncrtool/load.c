// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "chain.h"
#include "common/input.h"
#include "common/memory.h"
#include "common/password.h"
#include "common/report.h"
#include "common/text.h"
#include "load.h"
#include "options.h"

static struct keyfile file;
static bool used_password;

static void load_wipe(void)
{
	keyfile_wipe(&file);
}

/* Returns false if the password is not the one. */
static bool load_parse(struct bytes data, const char *password, const char *source)
{
	int err;

	keyfile_wipe(&file);
	err = keyfile_parse(&file, data, password);
	if (err && err != -EKEYREJECTED)
		die(status_of(-err), "%s %s", source, file.error);
	return !err;
}

static void load_unlock(struct bytes data, const char *path)
{
	const char *source = input_name(path), *password_path = option(OPT_PASSWORD_FILE);
	const char **guess;

	if (password_path && input_is_stdin(password_path) && input_is_stdin(path))
		die(STATUS_USAGE, "the key and its password cannot both come from standard input");
	guess = password_path ? password_from_file(password_path) : password_from_terminal(source);
	for (; *guess; guess++)
		if (load_parse(data, *guess, source))
			return;
	die(STATUS_BAD_INPUT, "wrong password for %s, or the file is damaged; check %s", source,
	    password_path ? "the first line of the password file" : "it and try again");
}

const struct keyfile *load_keyfile(const char *path)
{
	struct bytes data = input_slurp(path, "a key file");

	if (atexit(load_wipe))
		die(STATUS_SYSTEM, "out of memory");
	used_password = !load_parse(data, "", input_name(path));
	if (used_password)
		load_unlock(data, path);
	return &file;
}

bool load_used_password(void)
{
	return used_password;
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

/* Empty if @text is not in that format. */
static struct bytes decode_secret(const char *text, enum format format)
{
	uint8_t *secret = xalloc(strlen(text));
	size_t len;
	bool good = (format == FORMAT_HEX ? text_from_hex : text_from_base64)(text, secret, &len);

	return bytes_of(secret, good ? len : 0);
}

static bool is_text(const char *text)
{
	while (isprint((unsigned char)*text) || isspace((unsigned char)*text))
		text++;
	return !*text;
}

/* Text could be the key itself or an encoding of it. Only a size in --type tells them apart. */
static struct bytes guess_secret(struct bytes raw, const char *text, uint32_t bits,
				 const char *source)
{
	const struct bytes readings[] = {
		raw, decode_secret(text, FORMAT_HEX), decode_secret(text, FORMAT_BASE64),
	};
	bool ends_line = raw.data[raw.len - 1] == '\n';

	if (strstr(text, "-----BEGIN "))
		die(STATUS_BAD_INPUT, "%s is a PEM file, not a bare secret; leave out --type",
		    source);
	if (!*text || !is_text(text) || (!ends_line && !readings[1].len && !readings[2].len))
		return raw;
	for_each_row(reading, readings)
		if (bits && 8 * reading->len == bits && (reading->data != raw.data || !ends_line))
			return *reading;
	die(STATUS_BAD_INPUT, "%s is text; add --format hex or base64, "
	    "or --format raw if its %zu bytes are the key as they are", source, raw.len);
}

struct bytes load_secret(const char *path, uint32_t bits)
{
	enum format format = option_format(FORMAT_RAW | FORMAT_HEX | FORMAT_BASE64, 0);
	struct bytes secret = input_slurp(path, "a key file");

	if (!secret.len)
		die(STATUS_BAD_INPUT, "%s is empty; check the path", input_name(path));
	if (!format)
		return guess_secret(secret, xtext(secret), bits, input_name(path));
	if (format != FORMAT_RAW)
		secret = decode_secret(xtext(secret), format);
	if (!secret.len)
		die(STATUS_BAD_INPUT, "%s is not in the format %s; check the file",
		    input_name(path), option(OPT_FORMAT));
	return secret;
}
