// SPDX-License-Identifier: GPL-2.0-only
#include "backend.h"
#include "ed25519.h"
#include "modular.h"
#include "section.h"

int ncr_backend_init(void)
{
	int err = ncr_section_init();

	if (err)
		return err;
	err = ncr_mod_self_test() ?: ncr_ed25519_init();
	if (err)
		ncr_section_exit();
	return err;
}

void ncr_backend_exit(void)
{
	ncr_ed25519_exit();
	ncr_section_exit();
}
