// SPDX-License-Identifier: GPL-2.0-only
/* The table of ioctls that take a struct ncr_call. */

#include <linux/nospec.h>

#include "base/request.h"
#include "base/trace.h"
#include "calls/audit.h"
#include "calls/calls.h"
#include "calls/master.h"
#include "commands.h"
#include "directory/lent.h"
#include "directory/set.h"
#include "key/handle.h"
#include "token/calls.h"

struct command {
	const char *name;		/* in the audit log */
	long (*run)(struct ncr_request *req);
	u64 required;
	u64 optional;
	enum ncr_audit_kind audit;
	u32 flags;			/* the NCR_CALL_* flags that it accepts */
};

#define SLOT(number)	(_IOC_NR(number) - _IOC_NR(NCRIO_STATUS))

#define NEW_KEY		(ATTR(TYPE) | ATTR(FLAGS))
#define POLICY		(NCR_POLICY_ATTRS | NCR_LIMIT_ATTRS)
#define NEW_KEY_OPTIONS	(ATTR(BITS) | POLICY)
#define PAIR_OPTIONS	(NEW_KEY_OPTIONS | NCR_PART_ATTRS | ATTR(RSA_PSS))
#define START		(ATTR(OPERATION) | ATTR(ALGORITHM))
#define START_OPTIONS	(ATTR(KEY) | NCR_PARAMETER_ATTRS)
#define STEP_OPTIONS	(ATTR(INPUT) | ATTR(INPUT_KEY) | ATTR(OUTPUT))
#define WRAPPING	(ATTR(WRAPPING_KEY) | ATTR(ALGORITHM))
#define ENROLMENT	(ATTR(OWNER) | ATTR(PEER) | ATTR(KEY) | ATTR(CERTIFICATE) | \
			 ATTR(DOMAIN_KEY))

static const struct command commands[] = {
	[SLOT(NCRIO_STATUS)] = {
		"status", ncr_call_status, ATTR(OUTPUT) },
	[SLOT(NCRIO_MASTER_KEY_SET)] = {
		"master-key-set", ncr_call_master_key_set, ATTR(MASTER_KEYS),
		.audit = NCR_AUDIT_RELEASE },
	[SLOT(NCRIO_KEY_GENERATE)] = {
		"generate", ncr_call_generate, NEW_KEY, NEW_KEY_OPTIONS, NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_GENERATE_PAIR)] = {
		"generate", ncr_call_generate_pair, NEW_KEY, PAIR_OPTIONS, NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_IMPORT)] = {
		"import", ncr_call_import, NEW_KEY, PAIR_OPTIONS, NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_COPY)] = {
		"copy", ncr_call_copy, ATTR(KEY), POLICY, NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_DERIVE)] = {
		"derive", ncr_call_derive, NEW_KEY | ATTR(KEY) | ATTR(ALGORITHM),
		NEW_KEY_OPTIONS | NCR_PARAMETER_ATTRS | ATTR(OUTPUT), NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_CLOSE)] = {
		"close", ncr_call_close, ATTR(KEY) },
	[SLOT(NCRIO_KEY_INFO)] = {
		"info", ncr_call_info, ATTR(KEY) | ATTR(OUTPUT) },
	[SLOT(NCRIO_KEY_USAGE)] = {
		"usage", ncr_call_usage, ATTR(KEY) | ATTR(OUTPUT) },
	[SLOT(NCRIO_KEY_EXPORT)] = {
		"export", ncr_call_export, ATTR(KEY) | ATTR(OUTPUT), .audit = NCR_AUDIT_RELEASE },
	[SLOT(NCRIO_KEY_WRAP)] = {
		"wrap", ncr_call_wrap, WRAPPING | ATTR(OUTPUT),
		ATTR(KEY) | ATTR(INPUT) | NCR_PARAMETER_ATTRS, NCR_AUDIT_RELEASE },
	[SLOT(NCRIO_KEY_UNWRAP)] = {
		"unwrap", ncr_call_unwrap, WRAPPING | ATTR(INPUT),
		ATTR(TYPE) | POLICY | NCR_PARAMETER_ATTRS, NCR_AUDIT_CREATION },
	[SLOT(NCRIO_KEY_STORAGE_WRAP)] = {
		"seal", ncr_call_seal, ATTR(KEY) | ATTR(OUTPUT) },
	[SLOT(NCRIO_KEY_STORAGE_UNWRAP)] = {
		"unseal", ncr_call_unseal, ATTR(INPUT) },
	[SLOT(NCRIO_KEY_STORAGE_REWRAP)] = {
		"reseal", ncr_call_reseal, ATTR(INPUT) | ATTR(OUTPUT) },
	[SLOT(NCRIO_SESSION_INIT)] = {
		"session-init", ncr_session_init, START, START_OPTIONS },
	[SLOT(NCRIO_SESSION_UPDATE)] = {
		"session-update", ncr_session_update, ATTR(SESSION), STEP_OPTIONS,
		.flags = NCR_CALL_MEASURE },
	[SLOT(NCRIO_SESSION_FINAL)] = {
		"session-final", ncr_session_final, ATTR(SESSION), STEP_OPTIONS | ATTR(SIGNATURE),
		.flags = NCR_CALL_MEASURE },
	[SLOT(NCRIO_SESSION_ONCE)] = {
		"session-once", ncr_session_once, START,
		START_OPTIONS | STEP_OPTIONS | ATTR(SIGNATURE), .flags = NCR_CALL_MEASURE },
	[SLOT(NCRIO_SESSION_ABORT)] = {
		"session-abort", ncr_session_abort, ATTR(SESSION) },
	[SLOT(NCRIO_KEK_SET_CREATE)] = {
		"kek-set-create", ncr_call_kek_set_create, ATTR(OUTPUT), ATTR(KEY) | ATTR(INPUT) },
	[SLOT(NCRIO_TOKEN_ATTACH)] = {
		"token-attach", ncr_call_token_attach, ENROLMENT, .audit = NCR_AUDIT_RELEASE },
	[SLOT(NCRIO_TOKEN_REMOVE)] = {
		"token-remove", ncr_call_token_remove, ATTR(TOKEN), .audit = NCR_AUDIT_RELEASE },
	[SLOT(NCRIO_TOKEN_STATUS)] = {
		"token-status", ncr_call_token_status, ATTR(OUTPUT), ATTR(TOKEN) },
	[SLOT(NCRIO_TOKEN_WATCH)] = {
		"token-watch", ncr_call_token_watch },
	[SLOT(NCRIO_TOKEN_LOCK)] = {
		"token-lock", ncr_call_token_lock, .optional = ATTR(OWNER) },
	[SLOT(NCRIO_TOKEN_UNLOCK)] = {
		"token-unlock", ncr_call_token_unlock, .optional = ATTR(OWNER) },
	[SLOT(NCRIO_TOKEN_LIST_KEKS)] = {
		"token-list-keks", ncr_call_token_list_keks, ATTR(TOKEN) | ATTR(OUTPUT) },
	[SLOT(NCRIO_TOKEN_ATTEST)] = {
		"token-attest", ncr_call_token_attest, ATTR(TOKEN) | ATTR(OUTPUT), ATTR(INPUT) },
	[SLOT(NCRIO_TOKEN_TERMS)] = {
		"token-terms", ncr_call_token_terms, ATTR(TOKEN) | ATTR(OUTPUT) },
	[SLOT(NCRIO_TOKEN_LEND)] = {
		"token-lend", ncr_call_token_lend, ATTR(OWNER) | ATTR(INPUT),
		.audit = NCR_AUDIT_RELEASE },
};

static int check_request(struct ncr_request *req, const struct command *command)
{
	u32 unknown = req->call.flags & ~command->flags;

	if (unknown)
		return ncr_fail(req, -EOPNOTSUPP, "call flags %#x have no use here", unknown);
	return ncr_attrs_expect(req, req->attrs.present, command->required, command->optional);
}

long ncr_command_run(struct ncr_file *file, unsigned int number,
		     const struct ncr_call __user *call)
{
	struct ncr_request req = { .file = file };
	unsigned int slot = SLOT(number);
	const struct command *command;
	long result;

	if (number != NCR_IOC(_IOC_NR(number)) || slot >= ARRAY_SIZE(commands))
		return -ENOTTY;
	command = &commands[array_index_nospec(slot, ARRAY_SIZE(commands))];
	if (!command->run)
		return -ENOTTY;

	result = ncr_request_read(&req, call) ?: check_request(&req, command) ?: command->run(&req);
	trace_ncr_call(command->name, result, req.reason);
	ncr_audit(&req, command->name, command->audit, result);
	ncr_request_put_keys(&req);
	ncr_request_finish(&req, result);
	return result;
}
