/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The names and sizes in Documentation/zia-format.md, for the module and for the zia command. */
#ifndef _ZIA_FORMAT_H
#define _ZIA_FORMAT_H

#define ZIA_TAG_SIZE		3	/* the start of a set's id */
#define ZIA_ID_SIZE		16	/* in the name of a hidden entry */

/* A file */
#define ZIA_BLOCK_SIZE		4096
#define ZIA_UNIT_SIZE		16	/* the cipher's block */
#define ZIA_HEADER_SIZE		ZIA_BLOCK_SIZE

/* Version 2 has a tree of tags for each file, whose root is in the header. */
#define ZIA_TAGGED_VERSION	2
#define ZIA_STATE_OFFSET	640
#define ZIA_STATE_HEIGHT	255	/* what stands for the height in the state's own tag */
#define ZIA_NODE_SHIFT		8	/* a node has 256 tags */
#define ZIA_MAX_HEIGHT		7
#define ZIA_DIRECT_BLOCKS	206	/* the first ones, whose tags are in the root */
#define ZIA_ROOT_SLOTS		(ZIA_DIRECT_BLOCKS + ZIA_MAX_HEIGHT)

/* A set's descriptor has the format's version in this byte. To a token, it is always 1. */
#define ZIA_SET_VERSION_OFFSET	4

/* A name is padded to whole blocks. One that is not short keeps most of itself in a sidecar. */
#define ZIA_NAME_BLOCK		16
#define ZIA_SHORT_NAME_MAX	160
#define ZIA_LOWER_NAME_MAX	235

/*
 * A longer base64 text has a slash after this many characters. Following a symlink
 * to it then gives ENOENT, which every tool expects, and not ENAMETOOLONG.
 */
#define ZIA_BASE64_HEAD		252

/* Hidden entries */
#define ZIA_HIDDEN_PREFIX	".zia-"
#define ZIA_KEYFILE		ZIA_HIDDEN_PREFIX "key"
#define ZIA_SIDECAR_PREFIX	ZIA_HIDDEN_PREFIX "name."
#define ZIA_GRANT_PREFIX	ZIA_HIDDEN_PREFIX "grant."
#define ZIA_LOST_PREFIX		ZIA_HIDDEN_PREFIX "lost."
#define ZIA_TEMPORARY		ZIA_HIDDEN_PREFIX "new"

/* The store, at the root, and what is in it */
#define ZIA_STORE		".zia"
#define ZIA_SET_PREFIX		"set."
#define ZIA_COPY_SUFFIX		".copy"
#define ZIA_REDO_PREFIX		"redo."
#define ZIA_LINK_PREFIX		"link."
#define ZIA_STORE_TEMPORARY	"new"

/* SIV's labels */
#define ZIA_LABEL_FILE		"zia file"
#define ZIA_LABEL_GRANT		"zia grant"
#define ZIA_LABEL_NAME		"zia name"
#define ZIA_LABEL_REKEY		"zia rekey"
#define ZIA_LABEL_SYMLINK	"zia symlink"
#define ZIA_LABEL_XATTR		"zia xattr"

#endif /* _ZIA_FORMAT_H */
