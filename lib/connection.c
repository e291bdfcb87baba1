// SPDX-License-Identifier: LGPL-2.1-or-later
/* The descriptor of /dev/ncr, and what becomes of it and its handles in a child. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "connection.h"
#include "error.h"

#define DEVICE "/dev/ncr"

/* INT_MAX over the golden ratio, whose multiples stay far from one another. */
#define ROTATION_STEP 1327217884U

/* Handles run from 1 to INT_MAX. Anything else passes through. */
static int connection_rotate(int handle, uint32_t by)
{
	return handle > 0 ? (int)((handle - 1 + by) % INT_MAX + 1) : handle;
}

uint32_t handle_to_kernel(const struct ncr *ncr, enum handle_kind kind, int handle)
{
	return connection_rotate(handle, INT_MAX - ncr->rotation[kind]);
}

int handle_from_kernel(const struct ncr *ncr, enum handle_kind kind, int handle)
{
	return connection_rotate(handle, ncr->rotation[kind]);
}

static void forget_handles(struct ncr *ncr, enum handle_kind kind)
{
	ncr->rotation[kind] = (ncr->rotation[kind] + ROTATION_STEP) % INT_MAX;
}

static bool still_ours(const struct ncr *ncr)
{
	struct stat st;

	return !fstat(ncr->fd, &st) && st.st_dev == ncr->dev && st.st_ino == ncr->ino &&
	       fcntl(ncr->fd, F_GETSIG) == ncr->mark;
}

/*
 * Every open of the device has the same inode, so each gets a mark as well: the
 * number of a signal that is never sent. A daemon will replace descriptors 0 to
 * 2, so those are avoided.
 */
static int connection_adopt(struct ncr *ncr, int fd)
{
	static atomic_uint opened;
	int mark = (int)(atomic_fetch_add(&opened, 1) % (NSIG - 1)) + 1;
	struct stat st;
	int ret;

	if (fd <= STDERR_FILENO) {
		int low = fd;

		fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close(low);
	}
	if (fd < 0 || fstat(fd, &st) || fcntl(fd, F_SETSIG, mark)) {
		ret = fail_errno("cannot set up " DEVICE);
		if (fd >= 0)
			close(fd);
		return ret;
	}
	ncr->fd = fd;
	ncr->dev = st.st_dev;
	ncr->ino = st.st_ino;
	ncr->mark = mark;
	return 0;
}

static int open_device(struct ncr *ncr)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC | O_NOCTTY), ret;

	if (fd >= 0)
		return connection_adopt(ncr, fd);
	error_set_errno("cannot open " DEVICE);
	ret = negative_errno();
	if (ret == -ENOENT && (!access("/sys/module/ncr", F_OK) || access("/sys/module", F_OK)))
		error_append("; in a container or a chroot, bind it and the key store in");
	else if (ret == -ENOENT || ret == -ENODEV || ret == -ENXIO)
		error_append("; load the module with 'modprobe ncr' as root");
	else if (ret == -EPERM)
		error_append("; a unit or a container must allow it, as with DeviceAllow=" DEVICE);
	return ret;
}

static int connection_reattach(struct ncr *ncr)
{
	int inherited = ncr->fd;
	int fd, ret;

	forget_handles(ncr, HANDLE_SESSION);
	if (!still_ours(ncr)) {
		forget_handles(ncr, HANDLE_KEY);
		return open_device(ncr);
	}
	fd = ioctl(inherited, NCRIO_CLONE, 0);
	if (fd >= 0) {
		ret = connection_adopt(ncr, fd);
	} else if (errno == EDQUOT) {
		/* There is no room for its parent's keys, but it can still load a few itself. */
		forget_handles(ncr, HANDLE_KEY);
		ret = open_device(ncr);
	} else {
		error_set_kernel(errno, "");
		ret = negative_errno();
	}
	if (!ret)
		close(inherited);
	return ret;
}

int connection_attach(struct ncr *ncr)
{
	struct attachment *attachment = ncr->attachment;
	int cancel, ret = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_mutex_lock(&attachment->lock);
	if (!attachment->ready) {
		ret = connection_reattach(ncr);
		attachment->ready = !ret;
	}
	pthread_mutex_unlock(&attachment->lock);
	pthread_setcancelstate(cancel, NULL);
	return ret;
}

int connection_failed(struct ncr *ncr, const char *reason)
{
	int ret = negative_errno();

	if ((ret == -EBADF || ret == -ENOTTY) && !still_ours(ncr)) {
		ncr->attachment->ready = false;
		return fail(ESTALE, "the program closed libncr's descriptor; load the key again");
	}
	error_set_kernel(-ret, reason);
	return ret;
}

static int map_attachment(struct ncr *ncr)
{
	void *page = mmap(NULL, sizeof(*ncr->attachment), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return fail_memory();
	ncr->attachment = page;
	ncr->attachment->ready = true;
	if (madvise(page, sizeof(*ncr->attachment), MADV_WIPEONFORK))
		return fail_errno("cannot prepare for fork()");
	return 0;
}

int ncr_open(struct ncr **out)
{
	struct ncr *ncr = calloc(1, sizeof(*ncr));
	int ret;

	*out = NULL;
	if (!ncr)
		return fail_memory();
	ncr->fd = -1;
	ret = map_attachment(ncr) ?: open_device(ncr);
	if (ret)
		ncr_close(ncr);
	else
		*out = ncr;
	return ret;
}

void ncr_close(struct ncr *ncr)
{
	if (!ncr)
		return;
	if (still_ours(ncr))
		close(ncr->fd);
	if (ncr->attachment)
		munmap(ncr->attachment, sizeof(*ncr->attachment));
	free(ncr);
}
