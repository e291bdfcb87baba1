// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <nettle/xts.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/output.h"
#include "common/progress.h"
#include "contents.h"
#include "findings.h"
#include "verify.h"

#define CHUNK_SIZE	(64L * ZIA_BLOCK_SIZE)

/* One pass over the bytes of a lower file from @start to @end. */
struct pass {
	const struct node *node;
	int in;
	off_t start, end;
	struct xts_aes256_key *key;	/* NULL to leave them as they are */
	int out;				/* -1 to stop at the first that is not zero */
	uint64_t unreadable;
};

const char *redo_name(const struct node *node)
{
	return xformat(ZIA_REDO_PREFIX "%s",
		       b64_encode(bytes_of(node->header->head.nonce, NONCE_SIZE)));
}

int redo_open(int store, const struct node *node)
{
	int fd = store < 0 ? -1 : entry_open_file(store, redo_name(node));
	struct header *header;

	if (store < 0 || (fd < 0 && errno == ENOENT)) {
		errno = ENOENT;
		return -1;
	}
	header = xalloc(sizeof(*header));
	if (fd >= 0 && pread(fd, header, ZIA_HEADER_SIZE, 0) == ZIA_HEADER_SIZE &&
	    !memcmp(&header->head, &node->header->head, sizeof(header->head)))
		return fd;
	if (fd < 0 && errno == EACCES)
		found(FINDING_SKIPPED, node, NULL, "only root can read its redo file");
	else
		found(FINDING_DAMAGED, node, NULL, "its redo file is damaged");
	if (fd >= 0)
		close(fd);
	errno = EIO;
	return -1;
}

/* The envelope is written first, and the descriptor last. */
bool redo_is_needed(const struct node *node)
{
	const struct header *header = node->header;
	size_t len = header->descriptor_len[0] | header->descriptor_len[1] << 8;
	const uint8_t *id;
	const struct set *set;

	if (len > sizeof(header->descriptor))
		return false;
	id = descriptor_id(bytes_of(header->descriptor, len));
	if (!memcmp(id, header->head.ref.tag, ZIA_TAG_SIZE))
		return false;
	set = set_find(id);
	return set && !memcmp(set->id, id, ZIA_SET_ID_SIZE);
}

static void decrypt_block(struct xts_aes256_key *key, uint64_t index, uint8_t *data,
			  size_t len)
{
	const uint64_t tweak[2] = { htole64(index), 0 };

	while (bytes_are_zero(bytes_of(data + len - ZIA_UNIT_SIZE, ZIA_UNIT_SIZE)))
		len -= ZIA_UNIT_SIZE;
	xts_aes256_decrypt_message(key, (const uint8_t *)tweak, len, data, data);
}

static bool write_at(int fd, off_t offset, struct bytes data)
{
	return !data.len || (lseek(fd, offset, SEEK_SET) >= 0 && write_all(fd, data));
}

/* Writes each run of blocks that are not holes. */
static bool put_chunk(const struct pass *pass, off_t offset, uint8_t *data, size_t len)
{
	size_t run = 0;

	offset -= pass->start;
	if (pass->out < 0)
		return bytes_are_zero(bytes_of(data, len));
	for (size_t at = 0; at < len; at += ZIA_BLOCK_SIZE) {
		size_t size = MIN(len - at, ZIA_BLOCK_SIZE);

		if (!bytes_are_zero(bytes_of(data + at, size))) {
			if (pass->key)
				decrypt_block(pass->key, (offset + at) / ZIA_BLOCK_SIZE, data + at,
					      size);
			continue;
		}
		if (!write_at(pass->out, offset + (off_t)run, bytes_of(data + run, at - run)))
			return false;
		run = at + size;
	}
	return write_at(pass->out, offset + (off_t)run, bytes_of(data + run, len - run));
}

static void get_chunk(struct pass *pass, off_t offset, uint8_t *data, size_t len)
{
	if (pread(pass->in, data, len, offset) == (ssize_t)len)
		return;
	for (size_t at = 0; at < len; at += ZIA_BLOCK_SIZE) {
		size_t size = MIN(len - at, ZIA_BLOCK_SIZE);

		/* The file may have become shorter. */
		memset(data + at, 0, size);
		pass->unreadable += pread(pass->in, data + at, size, offset + (off_t)at) < 0;
	}
}

static bool run_pass(struct pass *pass)
{
	size_t room = MIN(CHUNK_SIZE, MAX(pass->end - pass->start, 0));
	uint8_t *data = xalloc(room);

	for (off_t offset = pass->start; offset < pass->end; offset += CHUNK_SIZE) {
		off_t next = lseek(pass->in, offset, SEEK_DATA);
		size_t len;

		if (next >= pass->end || (next < 0 && errno == ENXIO))
			break;
		offset = MAX(offset, next - next % ZIA_BLOCK_SIZE);
		len = MIN(CHUNK_SIZE, pass->end - offset);
		get_chunk(pass, offset, data, len);
		if (!put_chunk(pass, offset, data, len))
			return false;
		progress_add(0, len);
	}
	if (pass->unreadable)
		found(FINDING_DAMAGED, pass->node, NULL, "%" PRIu64 " of its blocks cannot be read",
		      pass->unreadable);
	return true;
}

static off_t plaintext_size(off_t lower_length)
{
	off_t rest = MAX(lower_length - ZIA_HEADER_SIZE, 0);

	return rest % ZIA_UNIT_SIZE ? MAX(rest - ZIA_UNIT_SIZE, 0) : rest;
}

static bool put_block(void *arg, uint64_t index, uint8_t *data, size_t len)
{
	const struct pass *pass = arg;

	decrypt_block(pass->key, index, data, len);
	return write_at(pass->out, (off_t)(index * ZIA_BLOCK_SIZE), bytes_of(data, len));
}

bool contents_decrypt(const struct node *node, int out)
{
	struct xts_aes256_key *key = xalloc(sizeof(*key));
	struct pass pass = { node, node->fd, ZIA_HEADER_SIZE, .key = key, .out = out };
	uint8_t *raw = xalloc(KDF_SIZE);
	struct stat st;
	off_t size;

	dirkey_xts_key(raw, node->keys[0].key, bytes_of(node->header->head.nonce, NONCE_SIZE));
	xts_aes256_set_decrypt_key(key, raw);
	if (node->keys[0].set->version >= ZIA_TAGGED_VERSION)
		return contents_verify(node, put_block, &pass, &size) && !ftruncate(out, size);
	if (fstat(node->fd, &st))
		return false;
	size = plaintext_size(st.st_size);
	pass.end = ZIA_HEADER_SIZE + (size + ZIA_UNIT_SIZE - 1) / ZIA_UNIT_SIZE * ZIA_UNIT_SIZE;
	return run_pass(&pass) && !ftruncate(out, size);
}

bool contents_copy(const struct node *node, int out)
{
	struct pass pass = { node, node->fd, 0, node->st.st_size, .out = out };

	if (!run_pass(&pass) || ftruncate(out, pass.end))
		return false;
	errno = EIO;
	return !pass.unreadable;
}

bool contents_are_blank(const struct node *node)
{
	struct pass pass = { node, node->fd, 0, node->st.st_size, .out = -1 };
	uint8_t first;

	if (pass.end < ZIA_HEADER_SIZE && pread(node->fd, &first, 1, 0) == 1 &&
	    version_is_known(first))
		return true;
	return run_pass(&pass) && !pass.unreadable;
}
