// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands cert and csr. */
#include "commands.h"
#include "common/escape.h"
#include "common/memory.h"
#include "common/output.h"
#include "options.h"
#include "save.h"
#include "subject.h"
#include "x509.h"

#define USUAL_DAYS	365
#define MAX_DAYS	36525

static void print_stored(const struct name *name)
{
	struct entry entry = name->cert;
	const char *pem = "";

	options_check("without --subject, cert", OPT(DAYS) | OPT(CA) | OPT(REPLACE), 0);
	name_expect_cert(name);
	for (size_t depth = 1; entry.object; entry = saved_issuer(name, depth++))
		pem = xformat("%s%s", pem,
			      as_pem("CERTIFICATE", object_field(entry.object, NCR_FIELD_VALUE)));
	output_result(name->label, "pem", pem);
}

static void self_sign(const struct name *name)
{
	const struct subject *subject = subject_from_options();
	uint32_t days = option_number(OPT_DAYS, 1, MAX_DAYS, USUAL_DAYS);
	struct chain chain = {
		.certs = { x509_self_sign(name_load(name), name->label, subject, days,
					  option(OPT_CA)) },
		.count = 1,
	};

	save(name, 0, &chain);
	output_result(name->label, "pem", as_pem("CERTIFICATE", chain.certs[0]));
}

void cmd_cert(void)
{
	struct name name = name_find(operand(0), OPT_ID);

	if (option(OPT_SUBJECT) || option(OPT_SAN))
		self_sign(&name);
	else
		print_stored(&name);
}

void cmd_csr(void)
{
	const struct subject *subject = subject_from_options();
	struct name name = name_find(operand(0), OPT_ID);
	struct bytes request = x509_request(name_load(&name), name.label, subject);

	output_result(name.label, "pem", as_pem("CERTIFICATE REQUEST", request));
}
