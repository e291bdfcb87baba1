/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_DEVICE_H
#define _NCR_DEVICE_H

#include <linux/ncr.h>

/*
 * A reference to the key behind @handle in the caller's /dev/ncr file @fd.
 * -EBADF: @fd is no such file. -ESTALE: the handle is not open.
 * -EACCES: the key is another user's. -EPERM: it has another purpose.
 */
struct ncr_key *ncr_key_from_fd(int fd, u32 handle, enum ncr_purpose purpose);

#endif /* _NCR_DEVICE_H */
