/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the readers of each format share. Those that return int fail as keyfile_parse() does. */
#ifndef NCRTOOL_KEYFILE_PARSER_H
#define NCRTOOL_KEYFILE_PARSER_H

#include <errno.h>

#include "keyfile.h"

struct parser {
	struct keyfile *file;
	struct bytes password;
	uint64_t work_left;	/* see kdf.h */
	bool in_container;	/* which may not hold another */
	const char *alias;	/* of the PKCS#12 bag that is being read, or NULL */
	const char *bystander;	/* something that was seen, and is neither key nor certificate */

	/* PKCS#12 programs disagree on how to encode an empty or non-ASCII password. */
	bool other_encoding;
	bool encoding_matters;
};

__printf(2, 3) void parser_explain(struct parser *parser, const char *fmt, ...);
#define parser_fail(parser, error, ...)	(parser_explain(parser, __VA_ARGS__), -(error))
#define parser_damaged(parser, what) \
	parser_fail(parser, EBADMSG, "holds a damaged or truncated %s; get a fresh copy", what)
#define parser_unsupported(parser, what, which) \
	parser_fail(parser, ENOPKG, "uses the unsupported %s %.64s; convert it with '%s'", \
		    what, which, (parser)->in_container ? \
		    "openssl pkcs12 -legacy -nomacver -aes256 -in FILE -out NEW" : \
		    "openssl pkey -provider legacy -provider default -aes256 -in FILE -out NEW")

/* Memory that lasts as long as the file's contents, or NULL. */
void *parser_alloc(struct parser *parser, size_t size);

/* Whether both lack @attr, or have the same number in it. */
bool same_component(const struct ncr_params *a, const struct ncr_params *b, enum ncr_attr attr);

/* The first two consume @key. */
int parser_add_private(struct parser *parser, struct ncr_params *key);
int parser_add_public(struct parser *parser, struct ncr_params *key);
int parser_add_cert(struct parser *parser, struct bytes der);

/* der.c: one structure, whichever it is. Messages call it @what. */
int der_read(struct parser *parser, struct bytes der, const char *what);
/* pem.c. Cleaning undoes \n, \r and \t, mends dashes, and blanks what else is not ASCII. */
void pem_clean(char *text);
bool pem_is_present(const char *text);
/* Every block in @text, which it changes. */
int pem_read(struct parser *parser, char *text);
/* Returns -EBADMSG without an explanation. */
int pem_decode_base64(struct parser *parser, const char *text, struct bytes *out);
/* pkcs12.c: the body of a PFX, and of a PKCS#7 ContentInfo. */
int pkcs12_read(struct parser *parser, struct bytes body);
int pkcs7_read(struct parser *parser, struct bytes body);
/* openssh.c */
int openssh_read_private(struct parser *parser, struct bytes blob);
int openssh_read_public(struct parser *parser, struct bytes blob);
int openssh_read_public_lines(struct parser *parser, char *text);

#endif /* NCRTOOL_KEYFILE_PARSER_H */
