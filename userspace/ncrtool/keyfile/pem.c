// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * PEM as it comes out of e-mail, YAML, JSON and the clipboard. Nothing here depends on where
 * lines end, since they may be joined, indented, quoted or written as "\n".
 */
#include <ctype.h>

#include "common/text.h"
#include "parser.h"
#include "pbe.h"

#define MAX_LABEL	64
#define BLANKS		" \t\r\n\v\f"

/* By the end of the label. A block with any other label is passed over. */
static const struct block_type {
	const char *label;
	const char *what;
	int (*read)(struct parser *parser, struct bytes data);	/* NULL for DER */
	bool is_bystander;
} block_types[] = {
	{ "OPENSSH PRIVATE KEY", "OpenSSH key", openssh_read_private, false },
	{ "SSH2 PUBLIC KEY", "OpenSSH key", openssh_read_public, false },
	{ "PRIVATE KEY", "private key", NULL, false },
	{ "PUBLIC KEY", "public key", NULL, false },
	{ "CERTIFICATE", "certificate", NULL, false },
	{ "PKCS7", "certificate bundle", NULL, false },
	{ "PKCS12", "PKCS#12 file", NULL, false },
	{ "CERTIFICATE REQUEST", "a certificate request", NULL, true },
	{ "PARAMETERS", "parameters", NULL, true },
	{ "CRL", "a revocation list", NULL, true },
};

/* U+2010 to U+2015, which word processors make of a row of hyphens. */
static bool is_typographic_dash(const char *text)
{
	return !strncmp(text, "\xe2\x80", 2) && text[2] &&
	       strchr("\x90\x91\x92\x93\x94\x95", text[2]);
}

void pem_clean(char *text)
{
	for (; *text; text++) {
		if (is_typographic_dash(text)) {
			memset(text, '-', strlen("\u2014"));
		} else if (!isascii(*text) || *text == '\t') {
			*text = ' ';
		} else if (*text == '\\' && text[1] && strchr("nrt", text[1])) {
			*text++ = ' ';
			*text = *text == 't' ? ' ' : '\n';
		}
	}
}

int pem_decode_base64(struct parser *parser, const char *text, struct bytes *out)
{
	uint8_t *data = parser_alloc(parser, strlen(text));
	size_t len;

	if (!data)
		return -ENOMEM;
	if (!text_from_base64(text, data, &len))
		return -EBADMSG;
	*out = bytes_of(data, len);
	return 0;
}

/* Finds "-----WORD ", or "---- WORD " as in RFC 4716, and returns where the dashes start. */
static char *find_boundary(const char *text, const char *word)
{
	for (char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
		char *start = at - (at > text && at[-1] == ' ');

		if (start - text < 2 || start[-1] != '-' || start[-2] != '-')
			continue;
		while (start > text && start[-1] == '-')
			start--;
		return start;
	}
	return NULL;
}

bool pem_is_present(const char *text)
{
	return find_boundary(text, "BEGIN") || find_boundary(text, "END ");
}

/* Takes the label and the dashes after it. Line breaks in it count as blanks. */
static const struct block_type *take_label(char **text)
{
	char label[MAX_LABEL + 1], *at = *text + strspn(*text, "- ") + strlen("BEGIN");
	size_t len = 0;

	for (; *at && *at != '-' && len < MAX_LABEL; at++)
		if (!strchr(BLANKS, *at))
			label[len++] = *at;
		else if (len && label[len - 1] != ' ')
			label[len++] = ' ';
	len -= len && label[len - 1] == ' ';
	label[len] = '\0';
	*text = at + strspn(at, "-");

	for_each_row(type, block_types)
		if (len >= strlen(type->label) &&
		    !strcmp(label + len - strlen(type->label), type->label))
			return type;
	return NULL;
}

/* Headers have a colon, which base64 lacks. A backslash continues one on the next line. */
static char *skip_headers(char *body)
{
	char *at = strrchr(body, ':');

	if (!at)
		return body;
	do {
		at += strspn(at, "\r\n");
		at += strcspn(at, "\r\n");
	} while (*at && at[-1] == '\\');
	return at;
}

static int read_block(struct parser *parser, const struct block_type *type, char *body)
{
	const char *info = strstr(body, "DEK-Info:"), *base64 = skip_headers(body);
	struct pbe_header header;
	struct bytes data;
	int err;

	if (info) {
		base64 = info + strlen("DEK-Info:");
		err = pbe_take_header(parser, &base64, &header);
		if (err)
			return err;
	}
	err = pem_decode_base64(parser, base64, &data);
	if (err == -EBADMSG)
		return parser_fail(parser, EBADMSG,
				   "holds a %s whose base64 is damaged; get a fresh copy",
				   type->what);
	if (!err && info)
		err = pbe_decrypt_pem(parser, &header, &data);
	if (err)
		return err;
	return type->read ? type->read(parser, data) : der_read(parser, data, type->what);
}

static int check_no_stray_end(struct parser *parser, const char *text)
{
	const char *end = find_boundary(text, "END ");

	if (end && (strstr(end, "PRIVATE KEY-") || strstr(end, "CERTIFICATE-")))
		return parser_fail(parser, EBADMSG,
				   "has an END line with no BEGIN line before it; copy all of it");
	return 0;
}

/* Reads the block that @text starts with, and leaves @text after it. */
static int take_block(struct parser *parser, char **text)
{
	const struct block_type *type = take_label(text);
	char *body = *text, *end = body + strcspn(body, "-");

	/* Single dashes belong to headers. */
	while (*end && end[1] != '-')
		end += 1 + strcspn(end + 1, "-");
	if (!type || type->is_bystander) {
		parser->bystander = type ? type->what : "a PEM block of an unknown kind";
		*text = end + (strncmp(end + strspn(end, "- "), "END", 3) ? 0 : strspn(end, "-"));
		return 0;
	}
	*text = end + strspn(end, "- ");
	if (strncmp(*text, "END", strlen("END")) != 0)
		return parser_fail(parser, EBADMSG,
				   "holds a truncated %s, with no END line; copy all of it",
				   type->what);
	*end = '\0';
	return read_block(parser, type, body);
}

int pem_read(struct parser *parser, char *text)
{
	for (;;) {
		char *begin = find_boundary(text, "BEGIN");
		int err;

		if (begin)
			*begin = '\0';
		err = check_no_stray_end(parser, text);
		if (err || !begin)
			return err;
		text = begin + 1;
		err = take_block(parser, &text);
		if (err)
			return err;
	}
}
