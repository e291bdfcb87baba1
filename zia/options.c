// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/hex.h>
#include <linux/slab.h>

#include "cache/cache.h"
#include "options.h"

enum { OPTION_KEY, OPTION_TTL, OPTION_SET, OPTION_PIN };

const struct fs_parameter_spec zia_parameters[] = {
	fsparam_string("key", OPTION_KEY),
	fsparam_string("plaintext_ttl", OPTION_TTL),
	fsparam_string("set", OPTION_SET),
	fsparam_string("pin", OPTION_PIN),
	{}
};

static int parse_key(struct fs_context *fc, char *text)
{
	struct zia_options *options = fc->fs_private;
	const char *first = strsep(&text, ":");
	struct ncr_key *kek;
	int fd, slot = 0;
	u32 handle;

	if (fc->purpose == FS_CONTEXT_FOR_RECONFIGURE)
		return invalfc(fc, "a remount cannot add a key; unmount, and mount again");
	if (!text || kstrtoint(first, 10, &fd) || kstrtou32(text, 10, &handle))
		return invalfc(fc, "key= takes FD:HANDLE; 'zia mount' takes a key's name");
	while (options->keks[slot]) {
		if (++slot == ZIA_MAX_LOCAL_KEYS)
			return invalfc(fc, "at most %d keys may be given", ZIA_MAX_LOCAL_KEYS);
	}
	kek = ncr_local_kek_get(fd, handle);
	if (IS_ERR(kek)) {
		errorfc(fc, "key=%d:%u is no directory key that you may use", fd, handle);
		return PTR_ERR(kek);
	}
	options->keks[slot] = kek;
	return 0;
}

static int parse_ttl(struct fs_context *fc, char *text)
{
	struct zia_options *options = fc->fs_private;

	if (kstrtouint(text, 10, &options->ttl) || options->ttl > ZIA_MAX_TTL)
		return invalfc(fc, "plaintext_ttl= takes 0 to %d seconds", ZIA_MAX_TTL);
	options->has_ttl = true;
	return 0;
}

static int parse_set(struct fs_context *fc, char *text)
{
	struct zia_options *options = fc->fs_private;

	if (strlen(text) != 2 * NCR_SET_ID_SIZE || hex2bin(options->set, text, NCR_SET_ID_SIZE))
		return invalfc(fc, "set= takes a set's id: %d hexadecimal digits",
			       2 * NCR_SET_ID_SIZE);
	options->has_set = true;
	return 0;
}

static int parse_pin(struct fs_context *fc, char *text)
{
	struct zia_options *options = fc->fs_private;
	unsigned int fd;
	struct file *pin;

	pin = options->pin || kstrtouint(text, 10, &fd) ? NULL : fget(fd);
	if (!pin)
		return invalfc(fc, "pin= takes an open file's descriptor, once");
	/* On a volume, a pin could wait for a token, or keep its own volume mounted. */
	if (!d_is_reg(pin->f_path.dentry) || !(pin->f_mode & FMODE_READ) ||
	    file_inode(pin)->i_sb->s_type == fc->fs_type) {
		fput(pin);
		return invalfc(fc, "a pin is a readable, regular file outside every volume");
	}
	options->pin = pin;
	return 0;
}

int zia_options_parse(struct fs_context *fc, struct fs_parameter *parameter)
{
	static int (*const parsers[])(struct fs_context *fc, char *text) = {
		[OPTION_KEY] = parse_key,
		[OPTION_TTL] = parse_ttl,
		[OPTION_SET] = parse_set,
		[OPTION_PIN] = parse_pin,
	};
	struct fs_parse_result result;
	int option = fs_parse(fc, zia_parameters, parameter, &result);

	return option < 0 ? option : parsers[option](fc, parameter->string);
}

void zia_keks_put(struct ncr_key *keks[ZIA_MAX_LOCAL_KEYS])
{
	for (int i = 0; i < ZIA_MAX_LOCAL_KEYS; i++) {
		if (keks[i])
			ncr_local_kek_put(keks[i]);
	}
}

void zia_options_free(struct fs_context *fc)
{
	struct zia_options *options = fc->fs_private;

	if (!options)
		return;
	zia_keks_put(options->keks);
	if (options->pin)
		fput(options->pin);
	kfree(options);
}
