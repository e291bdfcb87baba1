// SPDX-License-Identifier: GPL-2.0-or-later
/* A host's side of the domain: asking for a certificate, and taking updates. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file.h"
#include "common/input.h"
#include "common/memory.h"
#include "common/report.h"
#include "domain.h"
#include "zia/shared/host-key.h"
#include "zia/shared/host.h"
#include "zia/shared/places.h"
#include "zia/tool/options.h"

struct update *host_update(void)
{
	struct update *update = xalloc(sizeof(*update));
	int err = host_update_read(update);

	if (err && err != -ENOENT)
		die(status_of(-err), "cannot use '%s': %s", host_path(HOST_UPDATE),
		    update_error(err));
	return err ? NULL : update;
}

void host_install(const struct update *update)
{
	folder_make(host_folder(), 0755);
	file_replace(host_path(HOST_UPDATE), update->whole, 0644);
}

void cmd_domain_request(void)
{
	struct cert_request request = { .role = NCR_ROLE_HOST };

	if (geteuid())
		die(STATUS_REFUSED, "the host's key is root's; use sudo");
	memcpy(request.key, host_key_public(), PUBLIC_KEY_SIZE);
	printf("%s\n", cert_request_format(&request));
}

void cmd_domain_import(void)
{
	const struct update *update = update_load(operand(0)), *current = host_update();
	int err = -ENXIO;

	if (current)
		err = update_follows(update, current, NCR_ROLE_HOST, current->cert.key);
	if (err == -ENXIO && update->cert.role == NCR_ROLE_HOST)
		err = update_follows(update, current, NCR_ROLE_HOST, host_key_public());
	if (err)
		die(err == -ESTALE ? STATUS_CONFLICT : STATUS_REFUSED, "cannot use %s: %s",
		    input_name(operand(0)), update_error(err));
	host_install(update);
	printf("This is the %shost %s of the domain %s.\n",
	       update_revokes(update, update->cert.key) ? "revoked " : "", update->cert.name,
	       fingerprint(update->authority));
}
