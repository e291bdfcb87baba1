/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NCR_FILE_H
#define _NCR_FILE_H

#include "key/handle.h"

struct ncr_session;

struct ncr_file *ncr_file_new(const struct cred *cred);
void ncr_file_free(struct ncr_file *file);

int ncr_file_add_session(struct ncr_request *req, struct ncr_session *session);
struct ncr_session *ncr_file_get_session(struct ncr_file *file, u32 handle);
bool ncr_file_close_session(struct ncr_file *file, u32 handle);

#endif /* _NCR_FILE_H */
