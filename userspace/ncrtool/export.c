// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that print a key or its address: public, uri and export. */
#include <ncr/der.h>

#include "commands.h"
#include "common/escape.h"
#include "common/kernel.h"
#include "common/memory.h"
#include "common/output.h"
#include "common/report.h"
#include "describe.h"
#include "options.h"
#include "policy.h"
#include "ssh.h"

static void write_binary(struct bytes data)
{
	output_expect_binary();
	output_write(data);
}

void cmd_public(void)
{
	enum format format = option_format(FORMAT_PEM | FORMAT_DER | FORMAT_SSH, FORMAT_PEM);
	struct name name = name_find(operand(0), OPT_ID);
	const struct ncr_params *info = name_public_info(&name);

	if (format == FORMAT_PEM) {
		output_result(name.label, "pem", as_pem("PUBLIC KEY", public_der(info)));
	} else if (format == FORMAT_SSH) {
		output_result(name.label, "ssh", ssh_public_line(info, name.label));
	} else {
		options_check("the format der", OPT(JSON), 0);
		write_binary(public_der(info));
	}
}

static struct bytes der_item(uint8_t tag, struct bytes first, struct bytes second)
{
	size_t len = first.len + second.len;
	uint8_t *item = xalloc(4 + len), *at = item;

	*at++ = tag;
	if (len >= 0x80)
		*at++ = len > 0xff ? 0x82 : 0x81;
	if (len > 0xff)
		*at++ = len >> 8;
	*at++ = len;
	at = mempcpy(mempcpy(at, first.data, first.len), second.data, second.len);
	return bytes_of(item, at - item);
}

/* For programs that take only a key's file, and have OpenSSL's pkcs11-provider. */
static const char *uri_as_pem(const char *uri)
{
	enum { UTF8_STRING = 0x0c, VISIBLE_STRING = 0x1a, SEQUENCE = 0x30 };
	struct bytes none = bytes_of_string("");
	struct bytes title = der_item(VISIBLE_STRING, bytes_of_string("PKCS#11 Provider URI v1.0"), none);

	return as_pem("PKCS#11 PROVIDER URI",
		      der_item(SEQUENCE, title, der_item(UTF8_STRING, bytes_of_string(uri), none)));
}

void cmd_uri(void)
{
	struct name name = name_find(operand(0), OPT_ID);

	if (option(OPT_PUBLIC))
		options_check("--public", OPT(CERTIFICATE), 0);
	if (option(OPT_PUBLIC) && !name.public.object)
		die(STATUS_NOT_FOUND, "'%s' has no public key; leave out --public", name.label);
	if (option(OPT_CERTIFICATE))
		name_expect_cert(&name);
	output_result(name.label, "uri",
		      option_format(FORMAT_PEM, 0) ? uri_as_pem(describe_uri(&name)) : describe_uri(&name));
}

/* A secret key's bytes, or a private key's PKCS#8. */
static struct bytes export_key(const struct name *name, int key, bool is_pair)
{
	struct ncr_params *components;
	int err = ncr_key_export(kernel(), key, &components);
	uint8_t *data = NULL;
	ssize_t len;

	must(policy_explain(err, key, name->label, NCR_KEY_EXPORTABLE), "cannot export '%s'",
	     name->label);
	if (!is_pair) {
		struct bytes secret = attribute(components, NCR_ATTR_SECRET);

		secret.data = memcpy(xalloc(secret.len), secret.data, secret.len);
		ncr_params_free(components);
		return secret;
	}
	len = ncr_der_encode_private(components, &data);
	ncr_params_free(components);
	return adopt(data, must(len, "cannot encode '%s'", name->label));
}

void cmd_export(void)
{
	struct name name = name_find(operand(0), OPT_ID);
	int key = name_load(&name);
	bool is_pair = type_of(kernel_key_info(key))->is_pair;
	enum format format = is_pair ? option_format(FORMAT_PEM | FORMAT_DER, FORMAT_PEM) :
				       option_format(FORMAT_RAW | FORMAT_HEX, FORMAT_RAW);
	struct bytes data = export_key(&name, key, is_pair);

	if (format == FORMAT_PEM)
		output_write(bytes_of_string(as_pem("PRIVATE KEY", data)));
	else if (format == FORMAT_HEX)
		output_write(bytes_of_string(xformat("%s\n", as_hex(data))));
	else
		write_binary(data);
}
