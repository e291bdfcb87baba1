// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <unistd.h>

#include "common/memory.h"
#include "node.h"

struct rekey_keyfile {
	struct key_ref refs[2];
	uint8_t macs[2][MAC_SIZE];
};

static void node_judge(struct node *node, enum health health, const char *problem)
{
	node->health = health;
	node->problem = problem;
}

static void judge_errno(struct node *node)
{
	node_judge(node, errno == EACCES || errno == EMFILE ? HEALTH_UNREADABLE : HEALTH_DAMAGED,
		   xformat("it cannot be read: %s", strerror(errno)));
}

/* @what starts with the key reference @ref, unless that is NULL. */
static const char *node_explain(const char *what, const struct key_ref *ref)
{
	if (ref && ref->version > ZIA_FORMAT_NEWEST)
		return xformat("its %s is damaged, or needs a newer zia", what);
	if (ref && version_is_known(ref->version) && !set_find(ref->tag))
		return xformat("its %s names a KEK set that is nowhere to be found", what);
	return xformat("its %s is damaged", what);
}

static struct bytes open_envelope(struct node *node, struct bytes envelope, const char *label,
				  const char *what)
{
	struct bytes text = { 0 };

	node->key_count = 1;
	node->health = envelope_open(envelope, label, bytes_of_string(""), node->keys, &text);
	if (node->health == HEALTH_DAMAGED)
		node->problem = node_explain(what, envelope.len < sizeof(struct key_ref) ? NULL :
					     (const struct key_ref *)envelope.data);
	return text;
}

/* A foreign file may have a name of the right form, such as a digest in hexadecimal. */
static bool is_torn(const struct header *header, size_t len)
{
	const struct key_ref *ref = &header->head.ref;

	if (bytes_are_zero(bytes_of(header, offsetof(struct header, descriptor_len))))
		return true;
	return len < ZIA_HEADER_SIZE && version_is_known(ref->version) &&
	       (len <= ZIA_TAG_SIZE || set_find(ref->tag));
}

static void examine_file(struct node *node)
{
	struct header *header = xalloc(sizeof(*header));
	struct bytes envelope = bytes_of(header, offsetof(struct header, descriptor_len));
	ssize_t len;

	if (!node->st.st_size)
		return;
	node->fd = entry_open_file(node->dir, node->lower);
	len = node->fd < 0 ? -1 : pread(node->fd, header, sizeof(*header), 0);
	if (len < 0) {
		judge_errno(node);
	} else if (is_torn(header, len)) {
		node_judge(node, HEALTH_UNWRITTEN, "its header was never completely written");
	} else if (len < ZIA_HEADER_SIZE) {
		node_judge(node, HEALTH_DAMAGED, "it has no header");
	} else {
		node->header = header;
		open_envelope(node, envelope, ZIA_LABEL_FILE, "header");
	}
}

static void examine_symlink(struct node *node)
{
	const char *lower = entry_read_link(node->dir, node->lower);
	struct bytes target;

	if (!lower) {
		judge_errno(node);
		return;
	}
	target = open_envelope(node, b64_decode(lower), ZIA_LABEL_SYMLINK, "target");
	if (node->health != HEALTH_SOUND)
		return;
	node->target = (const char *)target.data;
	if (!target.len || strlen(node->target) != target.len)
		node_judge(node, HEALTH_DAMAGED, node_explain("target", NULL));
}

/* During an upgrade, the old key's reference has the next one's version. */
static const struct key_ref *own_version(struct bytes keyfile, size_t which)
{
	struct key_ref *ref = xalloc(sizeof(*ref));

	*ref = ((const struct key_ref *)keyfile.data)[which];
	if (!which && keyfile.len > sizeof(*ref) && ref->version == ZIA_TAGGED_VERSION &&
	    set_find(ref->tag))
		ref->version = set_find(ref->tag)->version;
	return ref;
}

static void open_keyfile(struct node *node, struct bytes raw)
{
	const struct rekey_keyfile *keyfile = (const struct rekey_keyfile *)raw.data;
	struct bytes refs = bytes_of(raw.data, sizeof(keyfile->refs));

	if (!keyfile || (raw.len != sizeof(*keyfile) && raw.len != sizeof(struct key_ref))) {
		node_judge(node, HEALTH_DAMAGED, node_explain("keyfile", NULL));
		return;
	}
	node->key_count = raw.len == sizeof(*keyfile) ? 2 : 1;
	for (size_t i = 0; i < node->key_count; i++) {
		const struct key_ref *ref = own_version(raw, i);
		enum health health = dirkey_open(&node->keys[i], ref);

		if (health == HEALTH_SOUND && node->key_count == 2 &&
		    !bytes_equal(dirkey_mac(&node->keys[i], refs, ZIA_LABEL_REKEY),
				 bytes_of(keyfile->macs[i], MAC_SIZE)))
			health = HEALTH_DAMAGED;
		if (health > node->health)
			node_judge(node, health, node_explain("keyfile", ref));
	}
	if (node->health <= HEALTH_LOCKED)
		node->keyfile = raw;
}

bool entry_is_hidden(const char *name)
{
	const char *mac = after_prefix(name, ZIA_SIDECAR_PREFIX) ?:
			  after_prefix(name, ZIA_GRANT_PREFIX);

	return !strcmp(name, ZIA_KEYFILE) || !strcmp(name, ZIA_TEMPORARY) ||
	       (mac && name_form(mac) == NAME_LONG);
}

bool entry_is_of_store(const char *name)
{
	const char *nonce = after_prefix(name, ZIA_REDO_PREFIX) ?:
			    after_prefix(name, ZIA_LINK_PREFIX);

	return nonce && name_form(nonce) == NAME_LONG;
}

static bool opens_every_name(const struct node *node, const struct dirkey *key)
{
	size_t opened = 0;

	for_each_name(name, node->listing) {
		struct bytes ciphertext = name_ciphertext(node->fd, *name);

		if (name_form(*name) == NAME_FOREIGN || !ciphertext.data)
			continue;
		if (!name_decrypt(key, ciphertext))
			return false;
		opened++;
	}
	return opened;
}

/* The key reference in the header or the target of @name; all zeros if there is none. */
static struct key_ref key_of_entry(int dir, const char *name)
{
	struct bytes target = b64_decode(entry_read_link(dir, name) ?: "");
	int fd = entry_open_file(dir, name);
	struct key_ref ref = { 0 };

	if (target.len >= sizeof(ref))
		memcpy(&ref, target.data, sizeof(ref));
	if (fd >= 0 && pread(fd, &ref, sizeof(ref), 0) != sizeof(ref))
		ref.version = 0;
	if (fd >= 0)
		close(fd);
	return ref;
}

bool node_has_objects(const struct node *node)
{
	for_each_name(name, node->listing)
		if (name_form(*name) != NAME_FOREIGN)
			return true;
	for_each_name(name, node->listing) {
		struct key_ref ref;

		if (entry_is_hidden(*name) || entry_is_of_store(*name))
			continue;
		ref = key_of_entry(node->fd, *name);
		if (version_is_known(ref.version) && set_find(ref.tag))
			return true;
	}
	return false;
}

/* A file that was made in a directory carries that directory's key, and the names prove it. */
static void infer_keyfile(struct node *node)
{
	struct key_ref *ref = xalloc(sizeof(*ref));
	struct dirkey *key = xalloc(sizeof(*key));

	for_each_name(name, node->listing) {
		const void *mark = memory_mark();
		bool found;

		*ref = key_of_entry(node->fd, *name);
		found = dirkey_open(key, ref) == HEALTH_SOUND && opens_every_name(node, key);
		memory_release(mark);
		if (found) {
			node->keyfile = bytes_of(ref, sizeof(*ref));
			node->keys[0] = *key;
			node->key_count = 1;
			return;
		}
	}
}

static void examine_directory(struct node *node)
{
	const char *target;

	if (node->depth > MAX_DEPTH) {
		node_judge(node, HEALTH_UNREADABLE, "it lies too deep; give it as LOWER by itself");
		return;
	}
	node->fd = entry_open_directory(node->dir, node->lower);
	if (node->fd >= 0)
		node->listing = entries_list(node->fd);
	if (!node->listing.names) {
		judge_errno(node);
		return;
	}
	node->is_needed_grant = xalloc(node->listing.count * sizeof(bool));
	target = entry_read_link(node->fd, ZIA_KEYFILE);
	if (target || errno == EINVAL)
		open_keyfile(node, b64_decode(target ?: ""));
	else if (errno != ENOENT)
		judge_errno(node);
	else
		node_judge(node, node_has_objects(node) ? HEALTH_DAMAGED : HEALTH_UNWRITTEN,
			   "its keyfile is missing");
	if (node->health == HEALTH_DAMAGED && sets_have_keys())
		infer_keyfile(node);
}

void node_examine(struct node *node)
{
	if (S_ISREG(node->st.st_mode))
		examine_file(node);
	else if (S_ISLNK(node->st.st_mode))
		examine_symlink(node);
	else if (S_ISDIR(node->st.st_mode))
		examine_directory(node);
}

static const char *path_of(const struct node *node, bool lower)
{
	size_t size = 0;
	char *path;

	if (!node->parent)
		return ".";
	for (const struct node *at = node; at->parent; at = at->parent) {
		if (!lower && !at->name)
			return NULL;
		size += strlen(lower ? at->lower : at->name) + 1;
	}
	path = (char *)xalloc(size) + size;
	for (const struct node *at = node; at->parent; at = at->parent) {
		struct bytes name = bytes_of_string(lower ? at->lower : at->name);

		path = memcpy(path - name.len, name.data, name.len);
		*--path = '/';
	}
	return path + 1;
}

const char *node_path(const struct node *node)
{
	return path_of(node, false);
}

const char *node_lower_path(const struct node *node)
{
	return path_of(node, true);
}
