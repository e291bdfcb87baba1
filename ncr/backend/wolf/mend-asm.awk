# SPDX-License-Identifier: GPL-2.0-only
#
# Rewrites wolfCrypt's SP assembly for the kernel, and stops at anything that it does not know.
#
# Functions get the kernel's entry, return and end markers, data becomes read-only, and stack
# frames become whole words. A function that raises %rsp over its own data, trusting to the red
# zone, leaves %rsp alone instead: in the kernel an interrupt would overwrite that data.
# Masking is done without pext, whose time on AMD's Zen 1 and 2 gives the mask away.

function fail(why) {
	printf "%s:%d: %s%s; this version of wolfSSL needs new rules in mend-asm.awk\n",
		FILENAME, FNR, name ? name ": " : "", why >"/dev/stderr"
	failed = 1
	exit 1
}

function number(text,    value, i) {
	if (text !~ /^0x/)
		return text + 0
	for (i = 3; i <= length(text); i++)
		value = 16 * value + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

# How far an instruction raises %rsp by a constant, rounded away from zero to whole words.
function rise(line,    field, bytes) {
	if (line !~ /^[ \t]*(add|sub)q[ \t]+\$(0x[0-9a-f]+|[0-9]+), %rsp$/)
		return 0
	split(line, field, /[$,]/)
	bytes = int((number(field[2]) + 7) / 8) * 8
	return line ~ /addq/ ? bytes : -bytes
}

function rebase(line, by,    offset) {
	if (line ~ /^[ \t]*(push|pop|call|j|RET)|:$/)
		fail("control flow while %rsp is raised")
	if (line !~ /%rsp/)
		return line
	if (!match(line, /-?[0-9]*\(%rsp\)/) || substr(line, RSTART - 1, 1) !~ /[ \t]/)
		fail("unknown use of the raised %rsp: " line)
	offset = substr(line, RSTART, RLENGTH - length("(%rsp)")) + by
	return substr(line, 1, RSTART - 1) offset "(%rsp)" substr(line, RSTART + RLENGTH)
}

# Removes each raising of %rsp that is later undone, and shifts the offsets in between.
function leave_red_zone(    i, j, by, raised) {
	for (i = 1; i <= lines; i++) {
		by = rise(body[i])
		if (by > 0)
			raised = i
		if (by >= 0 || !raised)
			continue
		if (rise(body[raised]) != -by)
			fail("%rsp is raised and lowered by different amounts")
		for (j = raised + 1; j < i; j++)
			body[j] = rebase(body[j], -by)
		body[raised] = body[i] = ""
		raised = 0
	}
}

# Gives the mask that clear_by_shifts() inverted its value back, if this line might need it.
function restore_mask(line) {
	if (!inverted || (line ~ /^[ \t]*(mov|add|adc|sub|sbb)q[ \t]/ && !index(line, inverted)))
		return
	print "\tnotq\t" inverted
	inverted = ""
}

# wolfCrypt uses pext, with all bits set or none, as an AND that keeps the carry flag. So do two
# shifts by the mask's inverse, which counts as 0 or 63.
function clear_by_shifts(line,    word) {
	split(line, word, /[ \t,]+/)
	if (word[4] != word[5] || word[3] == word[5])
		fail("unknown use of pext: " line)
	if (inverted != word[3]) {
		restore_mask(line)
		inverted = word[3]
		print "\tnotq\t" inverted
	}
	sub(/pextq/, "shrxq", line)
	print line "\n" line
}

function emit(line,    by) {
	if (line ~ /^[ \t]+pextq[ \t]+%/)
		return clear_by_shifts(line)
	restore_mask(line)
	by = rise(line)
	if (by)
		line = sprintf("\t%s\t$%d, %%rsp", by > 0 ? "addq" : "subq", by > 0 ? by : -by)
	else if (line ~ /-[0-9a-fx]+\(%rsp|%rsp$/)
		fail("may use the red zone: " line)
	else if (line ~ /^[ \t]*p(ext|dep)[lq]?[ \t]/)
		fail("may not take constant time: " line)
	else if (line ~ /^[ \t]*(rep[a-z]*[ \t]+)?ret|^[ \t]*(call|jmp)q?[ \t]+\*|@GOT/)
		fail("needs a thunk or a relocation that a module cannot have: " line)
	print line
}

BEGIN { print "#include <linux/linkage.h>" }

/^\.type.*@function/ {
	if (name)
		fail("has no .size")
	name = $2
	sub(/,.*/, "", name)
	next
}

/^\.globl/ { next }
/^\.data$/ { $0 = ".section .rodata" }

!name {
	if (/^[ \t]+[a-z]+[ \t]+[%$(]/)
		fail("code outside a function")
	print
	next
}

/^\.size/ {
	leave_red_zone()
	for (i = 1; i <= lines; i++)
		emit(body[i])
	print "SYM_FUNC_END(" name ")"
	functions++
	name = ""
	lines = 0
	next
}

{
	sub(/@plt/, "")
	sub(/repz retq/, "RET")
	body[++lines] = $0 == name ":" ? "SYM_FUNC_START(" name ")" : $0
}

END {
	if (!failed && (name || !functions))
		fail("no complete function at the end of the file")
}
