// SPDX-License-Identifier: GPL-2.0-only
#include "backend.h"
#include "curve.h"
#include "ed25519.h"
#include "section.h"

int ncr_backend_init(void)
{
	int err;

	ncr_section_init();
	err = ncr_curves_init() ?: ncr_ed25519_init();
	if (err)
		ncr_curves_exit();
	return err;
}

void ncr_backend_exit(void)
{
	ncr_ed25519_exit();
	ncr_curves_exit();
}
