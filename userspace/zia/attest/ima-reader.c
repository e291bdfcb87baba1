// SPDX-License-Identifier: GPL-2.0-or-later
#include "ima-reader.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int ima_reader_open(struct ima_reader *reader, const char *path)
{
	*reader = (struct ima_reader){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	return reader->fd < 0 ? -errno : 0;
}

void ima_reader_close(struct ima_reader *reader)
{
	if (reader->fd >= 0)
		close(reader->fd);
	reader->fd = -1;
}

static int ima_reader_fill(struct ima_reader *reader)
{
	ssize_t got = 1;

	reader->end -= reader->start;
	memmove(reader->buffer, reader->buffer + reader->start, reader->end);
	reader->start = 0;
	while (got && reader->end < sizeof(reader->buffer)) {
		got = read(reader->fd, reader->buffer + reader->end,
			   sizeof(reader->buffer) - reader->end);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		reader->end += got;
	}
	return 0;
}

/* Takes the entries that fit in the buffer, as far as number @limit. */
static int ima_reader_take(struct ima_reader *reader, uint32_t limit, struct bytes *batch)
{
	int err = ima_reader_fill(reader);
	struct reader in = READER(bytes_of(reader->buffer, reader->end));
	struct ima_entry entry;

	if (err)
		return err;
	for (; reader->index < limit; reader->index++) {
		get_ima_entry(&in, &entry);
		if (in.failed)
			break;
		reader->start = reader->end - in.rest.len;
	}
	*batch = bytes_of(reader->buffer, reader->start);
	return !batch->len && reader->end == sizeof(reader->buffer) ? -EBADMSG : 0;
}

int ima_reader_batch(struct ima_reader *reader, uint32_t first, struct bytes *batch)
{
	int err;

	if (first < reader->index) {
		if (lseek(reader->fd, 0, SEEK_SET))
			return -errno;
		*reader = (struct ima_reader){ .fd = reader->fd };
	}
	while (reader->index < first) {
		err = ima_reader_take(reader, first, batch);
		if (err || !batch->len)
			return err ?: -ERANGE;
	}
	return ima_reader_take(reader, UINT32_MAX, batch);
}
