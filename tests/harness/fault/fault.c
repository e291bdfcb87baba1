// SPDX-License-Identifier: GPL-2.0-only
/* Commits the fault that its parameter names, so that the guest's runner can be seen to notice. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/string.h>

static char *kind = "none";
module_param(kind, charp, 0);
MODULE_PARM_DESC(kind, "none, warning, oops or hang");

static int *nowhere;

static int __init fault_init(void)
{
	WARN_ON(!strcmp(kind, "warning"));
	if (!strcmp(kind, "oops"))
		WRITE_ONCE(*READ_ONCE(nowhere), 0);
	if (!strcmp(kind, "hang"))
		ssleep(3600);
	return 0;
}
module_init(fault_init);

MODULE_DESCRIPTION("Deliberate faults for testing the test guest");
MODULE_LICENSE("GPL");
