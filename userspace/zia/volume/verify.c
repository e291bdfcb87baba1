// SPDX-License-Identifier: GPL-2.0-or-later
#include <endian.h>
#include <errno.h>
#include <gcrypt.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/progress.h"
#include "common/report.h"
#include "findings.h"
#include "verify.h"

#define FANOUT		(ZIA_BLOCK_SIZE / MAC_SIZE)
#define NO_END		UINT64_MAX

struct check {
	const struct node *node;
	block_fn *take;
	void *arg;
	gcry_cipher_hd_t mac;
	uint64_t size, blocks;
	uint64_t marked, marked_end;	/* blocks that have no tags to go by */
	uint64_t damaged, damaged_end;	/* blocks that are yet to be reported */
	off_t data;			/* there are only holes from the last page to here */
	uint8_t pages[ZIA_MAX_HEIGHT + 1][ZIA_BLOCK_SIZE];
};

/* A block or a node, and all below it. */
struct part {
	unsigned int height;
	uint64_t first, page;
	const uint8_t *tag;
	bool vouched;			/* the node that has @tag is good */
};

static uint64_t blocks_in(unsigned int height)
{
	return UINT64_C(1) << height * ZIA_NODE_SHIFT;
}

static uint64_t pages_in(unsigned int height)
{
	return (blocks_in(height) - 1) / (FANOUT - 1) + blocks_in(height);
}

/* The part whose tag is in the root's @slot. */
static struct part root_part(unsigned int slot)
{
	struct part part = { .first = MIN(slot, ZIA_DIRECT_BLOCKS) };

	part.page = part.first + 1;
	if (slot < ZIA_DIRECT_BLOCKS)
		return part;
	for (part.height = 1; part.height <= slot - ZIA_DIRECT_BLOCKS; part.height++) {
		part.first += blocks_in(part.height);
		part.page += pages_in(part.height);
	}
	return part;
}

static unsigned int slots_for(uint64_t size)
{
	unsigned int count = 0;

	while (count < ZIA_ROOT_SLOTS && root_part(count).first < howmany(size, ZIA_BLOCK_SIZE))
		count++;
	return count;
}

/* How many of the lower file's first @pages are blocks. */
static uint64_t blocks_among(uint64_t pages)
{
	unsigned int slot = 0;
	struct part at;

	while (slot + 1 < ZIA_ROOT_SLOTS && root_part(slot + 1).page <= pages)
		slot++;
	for (at = root_part(slot); at.height && at.page < pages; at.height--) {
		uint64_t child = (pages - at.page - 1) / pages_in(at.height - 1);

		at.first += child * blocks_in(at.height - 1);
		at.page += 1 + child * pages_in(at.height - 1);
	}
	return at.first;
}

static uint64_t size_for(off_t length)
{
	uint64_t end = length % ZIA_UNIT_SIZE ? length - ZIA_UNIT_SIZE : length;
	uint64_t pages = end / ZIA_BLOCK_SIZE, blocks = blocks_among(pages);

	return blocks * ZIA_BLOCK_SIZE +
	       (blocks_among(pages + 1) - blocks) * (end % ZIA_BLOCK_SIZE);
}

static void gcry_must(gcry_error_t error)
{
	if (error)
		die(STATUS_SYSTEM, "libgcrypt cannot compute AES-GCM-SIV: %s",
		    gcry_strerror(error));
}

static gcry_cipher_hd_t mac_open(const struct node *node)
{
	uint8_t *key = xalloc(KDF_SIZE);
	gcry_cipher_hd_t mac;

	gcry_check_version(NULL);
	kdf(key, node->keys[0].key, "ncr tag 1", bytes_of(node->header->head.nonce, NONCE_SIZE));
	gcry_must(gcry_cipher_open(&mac, GCRY_CIPHER_AES256, GCRY_CIPHER_MODE_GCM_SIV, 0));
	gcry_must(gcry_cipher_setkey(mac, key, KEY_SIZE));
	return mac;
}

static bool has_tag(const struct check *check, struct bytes data, uint64_t first, uint64_t height,
		    const uint8_t *tag)
{
	const uint64_t place[] = { htole64(first), htole64(height) };
	const uint8_t nonce[12] = { 0 };

	if (!data.len)
		return bytes_are_zero(bytes_of(tag, MAC_SIZE));
	gcry_must(gcry_cipher_reset(check->mac));
	gcry_must(gcry_cipher_setiv(check->mac, nonce, sizeof(nonce)));
	gcry_must(gcry_cipher_authenticate(check->mac, data.data, data.len));
	gcry_must(gcry_cipher_authenticate(check->mac, place, sizeof(place)));
	return !gcry_cipher_checktag(check->mac, tag, MAC_SIZE);
}

static const char *range_text(const struct check *check, uint64_t first, uint64_t end)
{
	return xformat("bytes %" PRIu64 " to %" PRIu64, first * ZIA_BLOCK_SIZE,
		       (end < check->blocks ? end * ZIA_BLOCK_SIZE : check->size) - 1);
}

static void report_damage(struct check *check)
{
	if (check->damaged < check->damaged_end)
		found(FINDING_DAMAGED, check->node, NULL, "its %s are damaged",
		      range_text(check, check->damaged, check->damaged_end));
	check->damaged = check->damaged_end;
}

static void note_damage(struct check *check, uint64_t first, uint64_t end)
{
	if (first != check->damaged_end) {
		report_damage(check);
		check->damaged = first;
	}
	check->damaged_end = end;
}

/* Whether the lower file has nothing but holes for @part. */
static bool is_absent(struct check *check, const struct part *part)
{
	off_t start = (off_t)(part->page * ZIA_BLOCK_SIZE);

	if (check->data < start) {
		check->data = lseek(check->node->fd, start, SEEK_DATA);
		if (check->data < 0)
			check->data = errno == ENXIO ? INT64_MAX : start;
	}
	return check->data == INT64_MAX ||
	       (uint64_t)(check->data - start) / ZIA_BLOCK_SIZE >= pages_in(part->height);
}

/* Its ciphertext, without the hole that it may end in. The data is NULL if it cannot be read. */
static struct bytes read_part(struct check *check, const struct part *part)
{
	uint64_t left = part->height ? ZIA_BLOCK_SIZE : check->size - part->first * ZIA_BLOCK_SIZE;
	size_t len = roundup(MIN(left, ZIA_BLOCK_SIZE), ZIA_UNIT_SIZE);
	uint8_t *page = memset(check->pages[part->height], 0, ZIA_BLOCK_SIZE);

	if (pread(check->node->fd, page, len, (off_t)(part->page * ZIA_BLOCK_SIZE)) < 0)
		return bytes_of(NULL, 0);
	progress_add(0, len);
	while (len && bytes_are_zero(bytes_of(page + len - ZIA_UNIT_SIZE, ZIA_UNIT_SIZE)))
		len -= ZIA_UNIT_SIZE;
	return bytes_of(page, len);
}

static bool check_part(struct check *check, const struct part *part);

/* Below a damaged node, a block is still good if its tag is. Only the holes are in doubt. */
static bool check_children(struct check *check, const struct part *node, bool vouched)
{
	struct part child = { node->height - 1, node->first, node->page + 1,
			      check->pages[node->height], vouched };

	for (int i = 0; i < FANOUT && child.first < check->blocks; i++) {
		if (!check_part(check, &child))
			return false;
		child.first += blocks_in(child.height);
		child.page += pages_in(child.height);
		child.tag += MAC_SIZE;
	}
	return true;
}

static bool check_part(struct check *check, const struct part *part)
{
	uint64_t end = MIN(part->first + blocks_in(part->height), check->blocks);
	bool marked = part->first < check->marked_end && end > check->marked;
	bool all_marked = part->first >= check->marked && end <= check->marked_end;
	bool is_hole = bytes_are_zero(bytes_of(part->tag, MAC_SIZE)), good;
	struct bytes data;

	if ((all_marked || !marked) && is_absent(check, part)) {
		if (!marked && !(is_hole && part->vouched))
			note_damage(check, part->first, end);
		return true;
	}
	data = read_part(check, part);
	good = data.data &&
	       (marked || (has_tag(check, data, part->first, part->height, part->tag) &&
			   (part->vouched || !is_hole)));
	if (part->height) {
		if (!good)
			found(FINDING_DAMAGED, check->node, NULL, "the tags of its %s are damaged",
			      range_text(check, part->first, end));
		return check_children(check, part, good);
	}
	if (!good)
		note_damage(check, part->first, end);
	return !good || !data.len || !check->take ||
	       check->take(check->arg, part->first, check->pages[0], data.len);
}

static bool is_authentic(const struct check *check, const struct file_state *state)
{
	uint64_t size = le64toh(state->size), first = le64toh(state->first);
	size_t slots = state->end ? 0 : slots_for(size);
	size_t len = offsetof(struct file_state, root) - MAC_SIZE + slots * MAC_SIZE;

	if (size > INT64_MAX - INT64_MAX / 128 || first > size / ZIA_BLOCK_SIZE)
		return false;
	return has_tag(check, bytes_of(state->tag + MAC_SIZE, len), 0, ZIA_STATE_HEIGHT,
		       state->tag);
}

static void take_state(struct check *check, const struct file_state *state, off_t length)
{
	uint64_t sealed = le64toh(state->size), stored = check->size;

	check->marked = le64toh(state->first);
	check->marked_end = le64toh(state->end);
	if (check->marked_end == NO_END)
		check->size = MAX(stored, check->marked * ZIA_BLOCK_SIZE);
	else
		check->size = sealed;
	/* A length that ends in a node, or in filler alone, stands for a shorter one's size. */
	if (stored != check->size ||
	    (check->marked_end != NO_END && size_for(length - ZIA_UNIT_SIZE) == stored && stored))
		found(FINDING_DAMAGED, check->node, NULL, "it has been %s from %" PRIu64 " bytes",
		      stored < check->size ? "cut short" : "lengthened", check->size);
	check->blocks = howmany(check->size, ZIA_BLOCK_SIZE);
	if (check->marked < MIN(check->marked_end, check->blocks))
		found(FINDING_NOTE, check->node, NULL,
		      "it was being written, so its %s are taken as they are",
		      range_text(check, check->marked, check->marked_end));
}

static bool check_file(struct check *check, const struct file_state *state, off_t length)
{
	bool vouched = is_authentic(check, state);

	check->size = size_for(length);
	check->blocks = howmany(check->size, ZIA_BLOCK_SIZE);
	if (vouched)
		take_state(check, state, length);
	else
		found(FINDING_DAMAGED, check->node, NULL, "the tags in its header are damaged");
	for (unsigned int slot = 0, count = slots_for(check->size); slot < count; slot++) {
		struct part part = root_part(slot);

		part.tag = state->root[slot];
		part.vouched = vouched;
		if (!check_part(check, &part))
			return false;
	}
	report_damage(check);
	return true;
}

bool contents_verify(const struct node *node, block_fn *take, void *arg, off_t *size)
{
	struct header *header = xalloc(sizeof(*header));
	struct check *check = xalloc(sizeof(*check));
	struct stat st;
	bool done;

	if (fstat(node->fd, &st) || pread(node->fd, header, sizeof(*header), 0) < 0)
		return false;
	check->node = node;
	check->take = take;
	check->arg = arg;
	check->mac = mac_open(node);
	done = check_file(check, &header->state, MAX(st.st_size, ZIA_HEADER_SIZE));
	gcry_cipher_close(check->mac);
	*size = (off_t)check->size;
	return done;
}
