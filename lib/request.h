/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef LIB_REQUEST_H
#define LIB_REQUEST_H

#include "connection.h"

/*
 * One ioctl, built on the stack. Only the bytes in use are ever written or
 * wiped. A step that fails is remembered, and reported when the request is sent.
 */
struct request {
	struct ncr *ncr;
	int error;
	struct ncr_call call;
	uint8_t attrs[NCR_MAX_CALL - sizeof(struct ncr_call)];
};

void request_init(struct request *req, struct ncr *ncr);
void request_put(struct request *req, uint32_t attr, const void *data, size_t len);
void request_put_u32(struct request *req, enum ncr_attr attr, uint32_t value);
void request_put_handle(struct request *req, enum ncr_attr attr, int handle);
void request_put_buffer(struct request *req, enum ncr_attr attr, const void *data, size_t len);
void request_put_output(struct request *req, void *data, size_t room);
void request_put_params(struct request *req, const struct ncr_params *params);

/* Each of these sends the request and wipes it. */
int request_send(struct request *req, unsigned long command);
int request_get_handle(struct request *req, unsigned long command, enum handle_kind kind);
ssize_t request_get_bytes(struct request *req, unsigned long command, uint8_t **out);
int request_get_params(struct request *req, unsigned long command, struct ncr_params **out);

#endif /* LIB_REQUEST_H */
