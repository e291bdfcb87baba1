// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/digest.h"
#include "message.h"

#include "common/digest.h"

#define APPROVE "run 'zia attest diff' on the token, then 'zia attest approve' if you trust it"

static const struct {
	const char *name, *meaning, *remedy;
} verdicts[VERDICT_COUNT] = {
	[VERDICT_GOOD] = { "good", "this host runs approved software", "" },
	[VERDICT_CONTINUE] = { "pending", "the token is waiting for a quote", "" },
	[VERDICT_VERSION] = {
		"version", "the token speaks another version of attestation",
		"install the same release on both" },
	[VERDICT_MALFORMED] = { "malformed", "the token cannot read what was sent", "" },
	[VERDICT_TOKEN_FAILED] = { "token-failed", "the token failed", "" },
	[VERDICT_UNKNOWN_TPM] = {
		"unknown-tpm", "the token has not enrolled this TPM", "run 'zia attest enrol'" },
	[VERDICT_AWAITING_OWNER] = {
		"awaiting-owner", "the token's owner has not yet enrolled this TPM",
		"run 'zia attest enrol'" },
	[VERDICT_WRONG_SECRET] = {
		"wrong-secret", "the attestation key and the endorsement key are not in one TPM",
		"" },
	[VERDICT_BAD_SIGNATURE] = {
		"bad-signature", "the quote is not signed by the enrolled TPM", "" },
	[VERDICT_BAD_QUOTE] = { "bad-quote", "that is no quote of PCRs 0 to 10", "" },
	[VERDICT_WRONG_NONCE] = {
		"wrong-nonce", "the quote is not for this session's latest nonce", "" },
	[VERDICT_STALE] = {
		"stale", "the quote came too late",
		"if this lasts, raise 'zia attest period' on the token" },
	[VERDICT_AGAIN] = { "again", "the host has restarted, so the token wants a new quote", "" },
	[VERDICT_RESET] = {
		"reset", "the TPM was reset during this session", "run 'zia lock' for a new one" },
	[VERDICT_LOG_GAP] = { "log-gap", "the log does not go on where the token's ends", "" },
	[VERDICT_LOG_MISMATCH] = {
		"log-mismatch", "the IMA log does not lead to the TPM's PCR 10",
		"reboot; hibernation and kexec cause this too" },
	[VERDICT_LOG_FULL] = { "log-full", "the IMA log is too long for the token", "reboot" },
	[VERDICT_NO_CRITERIA] = {
		"no-criteria", "the token has no usable criteria for this host", APPROVE },
	[VERDICT_UNAPPROVED_BOOT] = {
		"unapproved-boot", "this host booted in an unapproved way", APPROVE },
	[VERDICT_UNAPPROVED] = { "unapproved", "an unapproved program has run", APPROVE },
	[VERDICT_VIOLATION] = {
		"violation", "a program was writable while it was measured",
		"reboot, or approve criteria that say 'violations allow'" },
	[VERDICT_UNMEASURED] = {
		"unmeasured", "the IMA log lacks a required file",
		"boot with /etc/ima/ima-policy in place, and with ima_policy=tcb" },
	[VERDICT_REFUSED] = { "refused", "the token refused the criteria", "" },
	[VERDICT_HOST_FAILED] = { "host-failed", "this host cannot make a quote", "" },
	[VERDICT_NO_AGENT] = {
		"no-agent", "this host is not attesting",
		"run 'systemctl enable --now zia-attest'" },
};

const char *verdict_name(enum verdict verdict)
{
	return verdicts[verdict].name;
}

const char *verdict_meaning(enum verdict verdict)
{
	return verdicts[verdict].meaning;
}

const char *verdict_remedy(enum verdict verdict)
{
	return verdicts[verdict].remedy;
}

void put_attest_reply(struct writer *out, const struct attest_reply *reply)
{
	put_u8(out, ATTEST_VERSION);
	put_u8(out, reply->verdict);
	put_u32(out, reply->period);
	put_u32(out, reply->entries);
	put_u32(out, reply->unapproved);
	put_bytes(out, reply->body.data, reply->body.len);
}

bool attest_reply_parse(struct attest_reply *reply, struct bytes message)
{
	struct reader in = READER(message);

	*reply = (struct attest_reply){ .verdict = VERDICT_VERSION, .body = bytes_of("", 0) };
	if (get_u8(&in) != ATTEST_VERSION)
		return !in.failed;
	reply->verdict = get_u8(&in);
	reply->period = get_u32(&in);
	reply->entries = get_u32(&in);
	reply->unapproved = get_u32(&in);
	reply->body = in.rest;
	return !in.failed && reply->verdict < VERDICT_COUNT && reply->body.len <= DETAIL_MAX;
}

void quote_qualifier(uint8_t out[DIGEST_SIZE], const uint8_t nonce[ATTEST_NONCE_SIZE],
		     const uint8_t handshake[DIGEST_SIZE])
{
	DIGEST(out, LITERAL("zia attest quote 1"), bytes_of(nonce, ATTEST_NONCE_SIZE),
	       bytes_of(handshake, DIGEST_SIZE));
}
