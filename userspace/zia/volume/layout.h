/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and sizes in Documentation/zia-format.md. */
#ifndef ZIA_LOWER_LAYOUT_H
#define ZIA_LOWER_LAYOUT_H

#include "common/bytes.h"

#define VOLUME_VERSION	1
#define SET_ID_SIZE	16
#define TAG_SIZE	3
#define NONCE_SIZE	16
#define MAC_SIZE	16
#define BLOCK_BYTES	4096
#define HEADER_SIZE	4096

#define STORE_NAME	".zia"
#define KEYFILE_NAME	".zia-key"
#define DRAFT_NAME	".zia-new"
#define SIDECAR_PREFIX	".zia-name."
#define GRANT_PREFIX	".zia-grant."
#define LOST_PREFIX	".zia-lost."

/* In the store. */
#define SET_PREFIX	"set."
#define COPY_SUFFIX	".copy"
#define REDO_PREFIX	"redo."
#define LINK_PREFIX	"link."
#define STORE_DRAFT	"new"

/* A file system's own, at its root. */
#define LOST_AND_FOUND	"lost+found"

struct key_ref {
	uint8_t version;
	uint8_t tag[TAG_SIZE];
	uint8_t wrapped[40];
};

/* What comes before an envelope's ciphertext. */
struct envelope_head {
	struct key_ref ref;
	uint8_t nonce[NONCE_SIZE];
};

struct header {
	struct envelope_head head;
	uint8_t mac[MAC_SIZE];
	uint8_t descriptor_len[2];
	uint8_t descriptor[HEADER_SIZE - 78];
};

_Static_assert(sizeof(struct header) == HEADER_SIZE, "the header has no hole");

char *b64_encode(struct bytes raw);
/* Its data is NULL unless @text is exactly what b64_encode() would write. */
struct bytes b64_decode(const char *text);

/* What follows @prefix in @name, or NULL. */
const char *after_prefix(const char *name, const char *prefix);
const char *descriptor_name(const uint8_t tag[TAG_SIZE], bool copy);
const uint8_t *descriptor_id(struct bytes descriptor);

#endif /* ZIA_LOWER_LAYOUT_H */
