/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a host may ask, and the leases that decide it. */
#ifndef TOKEN_SERVICES_H
#define TOKEN_SERVICES_H

#include "session.h"

#define MAX_BATCH	128
#define MAX_REPLY	(MAX_BATCH * (WRAPPED_KEY_SIZE + KEY_SIZE))

void service_poll(struct host_link *session, struct writer *reply);
/* For a host that is served. @reply is empty, and has room for MAX_REPLY. */
enum ncr_wire_status service_run(struct host_link *session, uint8_t service, struct bytes request,
				 struct writer *reply);
bool service_handles_keys(uint8_t service);

#endif /* TOKEN_SERVICES_H */
