// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes libncr calls for test_ram.py, and keeps no copy of a secret.
 *
 * A request is a line: a verb, two numbers and two strings of bytes, each written as 'x' and hex.
 * Its answer is a line with the call's result, and the output or the error. A secret travels as a
 * mask and its XOR with that mask, so no buffer between here and the host holds it.
 */
#include <errno.h>
#include <ncr/ncr.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct bytes {
	uint8_t data[NCR_MAX_CALL];
	size_t len;
};

static struct ncr *ncr;
static struct ncr_params *params;	/* gathered for the next call */
static int first, second;
static struct bytes input, mask, output;

/* A byte at a time, so that no vector register holds the secret when the kernel saves them. */
static void apply_mask(volatile uint8_t *to, const volatile uint8_t *from, size_t len)
{
	for (size_t i = 0; i < len; i++)
		to[i] = from[i] ^ mask.data[i];
}

static ssize_t with_output(ssize_t len)
{
	output.len = len > 0 ? len : 0;
	return len;
}

static ssize_t with_buffer(ssize_t len, uint8_t *buffer)
{
	if (len >= 0) {
		memcpy(output.data, buffer, len);
		ncr_free(buffer);
	}
	return with_output(len);
}

static ssize_t do_number(void)
{
	ncr_params_set_u32(params, first, second);
	return 0;
}

static ssize_t do_bytes(void)
{
	apply_mask(input.data, input.data, input.len);
	ncr_params_set(params, first, input.data, input.len);
	explicit_bzero(input.data, input.len);
	return 0;
}

static ssize_t do_import(void)
{
	return ncr_key_import(ncr, params);
}

static ssize_t do_generate(void)
{
	return ncr_key_generate(ncr, params);
}

static ssize_t do_derive(void)
{
	return ncr_key_derive(ncr, first, params);
}

static ssize_t do_export(void)
{
	struct ncr_params *secret;
	const uint8_t *value;
	int err = ncr_key_export(ncr, first, &secret);

	if (err)
		return err;
	value = ncr_params_get(secret, second, &output.len);
	if (value)
		apply_mask(output.data, value, output.len);
	ncr_params_free(secret);
	return value ? 0 : -ENODATA;
}

static ssize_t do_seal(void)
{
	uint8_t *sealed = NULL;
	ssize_t len = ncr_key_seal(ncr, first, &sealed);

	return with_buffer(len, sealed);
}

static ssize_t do_unseal(void)
{
	return ncr_key_unseal(ncr, input.data, input.len);
}

static ssize_t do_wrap(void)
{
	uint8_t *wrapped = NULL;
	ssize_t len = ncr_key_wrap(ncr, first, second, params, &wrapped);

	return with_buffer(len, wrapped);
}

static ssize_t do_unwrap(void)
{
	return ncr_key_unwrap(ncr, first, params, input.data, input.len);
}

static ssize_t do_close(void)
{
	return ncr_key_close(ncr, first);
}

static ssize_t do_once(void)
{
	return with_output(ncr_once(ncr, first, second, params, input.data, input.len, output.data,
				    sizeof(output.data)));
}

static ssize_t do_init(void)
{
	return ncr_session_init(ncr, first, second, params);
}

static ssize_t do_update(void)
{
	return with_output(ncr_session_update(ncr, first, input.data, input.len, output.data,
					      sizeof(output.data)));
}

static ssize_t do_die(void)
{
	return raise(SIGKILL);
}

static const struct {
	const char *name;
	ssize_t (*run)(void);
} verbs[] = {
	{ "number", do_number }, { "bytes", do_bytes }, { "import", do_import },
	{ "generate", do_generate }, { "derive", do_derive }, { "export", do_export },
	{ "seal", do_seal }, { "unseal", do_unseal }, { "wrap", do_wrap }, { "unwrap", do_unwrap },
	{ "close", do_close }, { "once", do_once }, { "init", do_init }, { "update", do_update },
	{ "die", do_die },
};

static const char *next_word(char **line)
{
	return strsep(line, " \n") ?: "x";
}

static void parse_bytes(const char *word, struct bytes *bytes)
{
	size_t len = strlen(word) / 2;

	for (bytes->len = 0; bytes->len < len && bytes->len < sizeof(bytes->data); bytes->len++) {
		char digits[3] = { word[1 + 2 * bytes->len], word[2 + 2 * bytes->len] };

		bytes->data[bytes->len] = strtoul(digits, NULL, 16);
	}
}

static ssize_t run(const char *verb)
{
	for (size_t i = 0; i < sizeof(verbs) / sizeof(*verbs); i++) {
		ssize_t result;

		if (strcmp(verbs[i].name, verb) != 0)
			continue;
		result = verbs[i].run();
		if (verbs[i].run != do_number && verbs[i].run != do_bytes) {
			ncr_params_free(params);
			params = ncr_params_new();
		}
		return result;
	}
	return -ENOSYS;
}

static void answer(char *line)
{
	const char *verb = next_word(&line);
	ssize_t result;

	first = (int)strtol(next_word(&line), NULL, 10);
	second = (int)strtol(next_word(&line), NULL, 10);
	parse_bytes(next_word(&line), &input);
	parse_bytes(next_word(&line), &mask);
	output.len = 0;

	result = run(verb);
	printf("%zd %s", result, result < 0 ? ncr_error() : "");
	for (size_t i = 0; i < output.len; i++)
		printf("%02x", output.data[i]);
	putchar('\n');
	fflush(stdout);
}

int main(void)
{
	char *line = NULL;
	size_t room = 0;

	if (ncr_open(&ncr)) {
		fprintf(stderr, "holder: %s\n", ncr_error());
		return 1;
	}
	params = ncr_params_new();
	while (getline(&line, &room, stdin) > 0)
		answer(line);
	free(line);
	ncr_params_free(params);
	ncr_close(ncr);
	return 0;
}
