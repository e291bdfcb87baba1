// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sys/param.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/options.h"
#include "common/report.h"
#include "guesses.h"
#include "zia/shared/config.h"

#define GUESSES_FILE	"wrong-pins"
#define FREE_GUESSES	3
#define MAX_DOUBLINGS	17	/* which is more than MAX_DELAY */
#define MAX_DELAY	DAY

static uint32_t wrong;
static uint64_t allowed_at;

static void start_delay(void)
{
	uint32_t delay = 0;

	if (wrong >= FREE_GUESSES)
		delay = MIN(1U << MIN(wrong - FREE_GUESSES, MAX_DOUBLINGS), MAX_DELAY);
	allowed_at = now_ms() + delay * 1000ULL;
}

void guesses_load(void)
{
	struct config file;
	int err = config_open(&file, GUESSES_FILE);

	if (err != -ENOENT &&
	    (!config_next(&file) || file.word_count != 1 || !parse_number(file.words[0], &wrong))) {
		note("cannot read '%s', so the longest delay applies", GUESSES_FILE);
		wrong = FREE_GUESSES + MAX_DOUBLINGS;
	}
	start_delay();
}

uint32_t guesses_wrong(void)
{
	return wrong;
}

uint32_t guesses_wait(void)
{
	return howmany(ms_until(allowed_at), 1000);
}

static int record_guesses(uint32_t count)
{
	int err = file_try_replace(GUESSES_FILE, bytes_of_string(xformat("%u\n", count)), 0600);

	if (!err || !count)
		wrong = count;
	start_delay();
	return err;
}

int guesses_spend(void)
{
	return record_guesses(MIN(wrong + 1, UINT32_MAX - 1));
}

void guesses_forgive(void)
{
	if (record_guesses(0))
		note("cannot reset '%s'", GUESSES_FILE);
}
