// SPDX-License-Identifier: LGPL-2.1-or-later
#include <endian.h>
#include <nettle/memops.h>
#include <nettle/pbkdf2.h>

#include "named-file.h"
#include "secret.h"

#define MAGIC		"NCRTOKEN"
#define VERSION		1
#define ROUNDS		10000
#define MAX_ROUNDS	1000000
#define MAX_SIZE	4096

static bool is_label(const char *label, size_t len)
{
	for (size_t i = 0; i < len; i++) {
		if ((uint8_t)label[i] < ' ' || label[i] == 0x7f)
			return false;
	}
	return len && len <= NCR_MAX_TOKEN_LABEL && label[len - 1] != ' ';
}

static int named_damaged(const char *path)
{
	return fail(EBADMSG, "%s/" NAMED_FILE " is damaged; restore it from a backup. Its keys still open with NCR_STORE set to that directory",
		    path);
}

int named_file_decode(struct named_file *file, struct bytes data, const char *path)
{
	const uint8_t *start = data.data;
	uint32_t sum;

	if (data.len < sizeof(*file))
		return named_damaged(path);
	memcpy(file, start, sizeof(*file));
	memcpy(&sum, start + data.len - sizeof(sum), sizeof(sum));
	if (memcmp(file->magic, MAGIC, sizeof(file->magic)) != 0 ||
	    le32toh(sum) != format_checksum(start, data.len - sizeof(sum)))
		return named_damaged(path);
	if (le32toh(file->version) > VERSION)
		return fail(EPROTONOSUPPORT, "the token %s is in a newer format; upgrade NCR", path);
	if (!file->version || data.len != sizeof(*file) ||
	    !is_label(file->label, strnlen(file->label, sizeof(file->label))) ||
	    le32toh(file->pins[NCR_PIN_SO].rounds) > MAX_ROUNDS ||
	    le32toh(file->pins[NCR_PIN_USER].rounds) > MAX_ROUNDS)
		return named_damaged(path);
	return 0;
}

int named_file_read(const struct view *view, struct named_file *file)
{
	uint8_t data[MAX_SIZE];
	ssize_t len;
	int fd;

	if (view->top < 0 || !view->store->parent_len)
		return fail(ENOENT, "there is no token at %s", view->store->path);
	fd = openat(view->top, NAMED_FILE, O_RDONLY | SAFE_OPEN);
	if (fd < 0)
		return errno == ENOENT ? named_damaged(view->store->path) : fail_reading(view);
	len = read(fd, data, sizeof(data));
	close_quietly(fd);
	if (len < 0)
		return fail_reading(view);
	return named_file_decode(file, (struct bytes){ data, len }, view->store->path);
}

int named_file_write(const struct view *view, int dir, struct named_file *file)
{
	int fd = openat(dir, NAMED_FILE, O_WRONLY | O_CREAT | O_EXCL | SAFE_OPEN, 0600);
	int ret = 0;

	memcpy(file->magic, MAGIC, sizeof(file->magic));
	file->version = htole32(VERSION);
	file->checksum = htole32(format_checksum((const uint8_t *)file,
						 offsetof(struct named_file, checksum)));
	if (fd < 0 || file_write_all(fd, (const uint8_t *)file, sizeof(*file)) || fchmod(fd, 0600) ||
	    fsync(fd))
		ret = fail_writing(view);
	close_quietly(fd);
	return ret;
}

int named_label_set(struct named_file *file, const char *label)
{
	static const char *const fixed[] = { "NCR", "NCR-extra", "NCR-gated", "NCR-gated-extra" };
	size_t len = strnlen(label, NCR_MAX_TOKEN_LABEL + 1);

	if (!is_label(label, len))
		return fail(EINVAL, "a token's label has 1 to %d bytes, no control character, and no space at its end",
			    NCR_MAX_TOKEN_LABEL);
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++) {
		if (!strcmp(label, fixed[i]))
			return fail(EEXIST, "the token %s is built in; choose another label", label);
	}
	memset(file->label, 0, sizeof(file->label));
	memcpy(file->label, label, len);
	return 0;
}

/* libtomcrypt's PBKDF2 would register a hash in a table that it shares with the program. */
static void pin_hash(const struct named_pin *stored, const void *pin, size_t len,
		     uint8_t hash[HASH_SIZE])
{
	pbkdf2_hmac_sha256(len, pin, le32toh(stored->rounds), sizeof(stored->salt), stored->salt,
			   HASH_SIZE, hash);
}

int named_pin_set(struct named_pin *stored, const void *pin, size_t len)
{
	int ret;

	*stored = (struct named_pin){ .rounds = pin ? htole32(ROUNDS) : 0 };
	if (!pin)
		return 0;
	if (!len || len > NCR_MAX_PIN)
		return fail(EMSGSIZE, "a PIN has 1 to %d bytes", NCR_MAX_PIN);
	ret = secret_random(stored->salt, sizeof(stored->salt));
	if (!ret)
		pin_hash(stored, pin, len, stored->hash);
	return ret;
}

int named_pin_check(const struct named_pin *stored, const void *pin, size_t len)
{
	uint8_t hash[HASH_SIZE];
	bool is_right = false;

	if (!stored->rounds)
		return fail(ENOKEY, "the token has no such PIN");
	if (pin && len && len <= NCR_MAX_PIN) {
		pin_hash(stored, pin, len, hash);
		is_right = memeql_sec(hash, stored->hash, sizeof(hash));
		explicit_bzero(hash, sizeof(hash));
	}
	return is_right ? 0 : fail(EKEYREJECTED, "the PIN is wrong");
}
