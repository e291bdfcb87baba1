# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What the demos share. Each starts in an empty directory, with $tests naming the tests' folder.
exec 2>&1

if [[ ! ${NCR_GUEST:-} ]]; then
	echo "${0##*/}: this reconfigures the machine, so it runs only in the guest; run 'make demo'"
	exit 2
fi

say() {
	printf '\n== %s\n' "$*"
}

fail() {
	echo "The demo failed: $*"
	exit 1
}

# Usage: step COMMAND [PATTERN [STATUS]]
#
# Shows and runs a command, whose output must match PATTERN and whose status must be STATUS or 0.
step() {
	local status=0

	printf '# %s\n' "$1"
	eval "$1" &>output || status=$?
	cat output
	((status == ${3:-0})) || fail "the status was $status, not ${3:-0}"
	[[ $(<output) =~ ${2:-^} ]] || fail "the output lacks '$2'"
}

# shellcheck disable=SC2034
tests=$(realpath "$(dirname "$0")/..")
cd "$(mktemp -d)" || exit
