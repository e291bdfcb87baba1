// SPDX-License-Identifier: GPL-2.0-only
/* /dev/ncr, and the module's life. */

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/random.h>

#include "backend/backend.h"
#include "base/hash.h"
#include "calls/file.h"
#include "calls/master.h"
#include "commands.h"
#include "device.h"
#include "directory/set.h"
#include "gate/gate.h"
#include "key/access.h"
#include "key/handle.h"
#include "key/key.h"
#include "key/tally.h"
#include "selftest.h"
#include "token/token.h"

static int ncr_open(struct inode *inode, struct file *filp)
{
	filp->private_data = ncr_file_new(filp->f_cred);
	return filp->private_data ? nonseekable_open(inode, filp) : -ENOMEM;
}

static int ncr_release(struct inode *inode, struct file *filp)
{
	ncr_file_free(filp->private_data);
	return 0;
}

/* No path is looked up, so this works in a child that has entered a chroot. */
static int clone_file(struct file *parent)
{
	struct file *filp = dentry_open(&parent->f_path, O_RDWR, current_cred());
	int fd;

	if (IS_ERR(filp))
		return PTR_ERR(filp);
	fd = filp->f_op != parent->f_op ? -ENODEV :
	     ncr_file_inherit_keys(filp->private_data, parent->private_data) ?:
	     get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(filp);
	else
		fd_install(fd, filp);
	return fd;
}

static long ncr_ioctl(struct file *filp, unsigned int number, unsigned long arg)
{
	switch (number) {
	case NCRIO_VERSION:
		return NCR_ABI_VERSION;
	case NCRIO_CLONE:
		return clone_file(filp);
	default:
		return ncr_command_run(filp->private_data, number, (void __user *)arg);
	}
}

static const struct file_operations ncr_fops = {
	.owner = THIS_MODULE,
	.open = ncr_open,
	.release = ncr_release,
	.unlocked_ioctl = ncr_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

struct ncr_key *ncr_key_from_fd(int fd, u32 handle, enum ncr_purpose purpose)
{
	struct file *filp __free(fput) = fget(fd);
	struct ncr_key *key;
	int err;

	if (!filp || filp->f_op != &ncr_fops)
		return ERR_PTR(-EBADF);
	key = ncr_file_get_key(filp->private_data, handle);
	if (!key)
		return ERR_PTR(-ESTALE);
	err = ncr_access_purpose(key, purpose);
	if (err) {
		ncr_key_put(key);
		return ERR_PTR(err);
	}
	return key;
}

struct ncr_key *ncr_local_kek_get(int fd, u32 handle)
{
	return ncr_key_from_fd(fd, handle, NCR_PURPOSE_DIRECTORY);
}
EXPORT_SYMBOL_GPL(ncr_local_kek_get);

static struct miscdevice ncr_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ncr",
	.fops = &ncr_fops,
	.mode = 0666,
};

static int __init ncr_init(void)
{
	int err;

	/* Every signature and every key needs good random numbers, so wait once, here. */
	err = wait_for_random_bytes() ?: ncr_backend_init();
	if (err)
		return err;
	err = ncr_selftest();
	if (err)
		goto exit_backend;
	ncr_tally_init();
	ncr_sets_init();
	ncr_gate_init();
	err = ncr_token_init();
	if (err)
		goto exit_backend;
	err = misc_register(&ncr_device);
	if (err)
		goto exit_token;
	return 0;

exit_token:
	ncr_token_exit();
exit_backend:
	ncr_backend_exit();
	return err;
}

static void __exit ncr_exit(void)
{
	misc_deregister(&ncr_device);
	ncr_token_exit();
	ncr_master_exit();
	ncr_tally_exit();
	ncr_hash_exit();
	ncr_backend_exit();
}

module_init(ncr_init);
module_exit(ncr_exit);

MODULE_DESCRIPTION("Keys that programs can use and cannot read");
MODULE_LICENSE("GPL");
/*
 * Without AES instructions, aes_ti outranks the table-based cipher, whose timing
 * leaks its key. modprobe reads only one such line, and skips what a kernel lacks.
 */
#ifdef CONFIG_ARM64
#define DRIVERS "aes_ce_cipher aes_ce_blk aes_neon_bs ghash_ce polyval_ce sha2_ce sha512_arm64 sha512_ce"
#else
#define DRIVERS "aesni_intel ghash_clmulni_intel sha256_ssse3 sha512_ssse3"
#endif
MODULE_SOFTDEP("pre: aes_ti sha512_generic " DRIVERS);
