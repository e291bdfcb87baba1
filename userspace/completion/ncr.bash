# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Completion for ncrtool, netauth, zia and zia-token. Commands, options and the kinds of their
# values are read from the program's --help. The helpers use the locals of _ncr_complete.

# Offers the lines of standard input that start with the word being typed.
_ncr_offer()
{
	local line

	while IFS= read -r line; do
		[[ -n $line && $line == "$current"* ]] && COMPREPLY+=("$line")
	done
}

# _ncr_rows TITLE: the indented lines under that title in the help.
_ncr_rows()
{
	sed -n "/^$1:\$/,/^\$/s/^  //p" <<<"$help"
}

# A name may be any text. Those that the shell would have to quote are left out.
_ncr_key_names()
{
	"$program" list --json ${store:+--store "$store"} 2>/dev/null |
		LC_ALL=C sed -n 's/^    "name": "\([[:alnum:]_][[:alnum:]_.@+-]*\)",$/\1/p'
}

# _ncr_value WORD: offers what the help calls WORD.
_ncr_value()
{
	case $1 in
	*FILE* | PATH* | SIGNATURE) compopt -o default 2>/dev/null ;;
	DIR* | LOWER | MOUNTPOINT* | TARGET | VOLUME) compopt -o dirnames 2>/dev/null ;;
	USER | OWNER) _ncr_offer < <(compgen -u) ;;
	GROUP) _ncr_offer < <(compgen -g) ;;
	COMMAND) _ncr_offer < <(compgen -c -- "$current") ;;
	KEY) [[ $program == *ncrtool ]] && _ncr_offer < <(_ncr_key_names) ;;
	*'|'*) _ncr_offer <<<"${1//|/$'\n'}" ;;
	esac
}

# _ncr_operand INDEX: offers that operand of the command.
_ncr_operand()
{
	local usage word

	word=$(sed -n "1{s/^Usage: [^ ]* ${command[*]} //; s/\(--.*\)\?\[OPTION.*//; s/[][]//g; p}" <<<"$help")
	read -r -a usage <<<"$word"
	word=${usage[$1]-}
	[[ -z $word && ${usage[*]} == *... ]] && word=${usage[-1]}
	[[ $word == NAME && ${command[0]} != generate ]] && word=KEY
	_ncr_value "$word"
}

_ncr_complete()
{
	local program=${1/#\~\//$HOME/} current=$2 command=() operands=0 option='' store='' ended=''
	local help word

	COMPREPLY=()
	help=$("$program" --help 2>/dev/null) || return
	# Bash makes words of "=" and ":", so the line is split again, at spaces alone.
	local words line=${COMP_LINE:0:COMP_POINT}
	read -r -a words <<<"${line% *}"
	[[ ${line##* } == --*=* ]] && word=${line##* } && words+=("${word%%=*}")

	for word in "${words[@]:1}"; do
		if [[ -n $option ]]; then
			[[ $option == --store ]] && store=$word
			option=
		elif [[ -z $ended && $word == -- ]]; then
			ended=1
		elif [[ -z $ended && $word == -* ]]; then
			[[ $word == --store=* ]] && store=${word#*=}
			[[ $help == *$'\n'"  $word "[A-Z]* ]] && option=$word
		elif [[ $help != *$'\nCommands:\n'* ]]; then
			operands=$((operands + 1))
		elif [[ $word != help ]]; then
			command+=("$word")
			help=$("$program" --help -- "${command[@]}" 2>/dev/null) || return 0
		fi
	done

	if [[ $option == --algorithm ]]; then
		_ncr_offer < <(_ncr_rows Algorithms | tr -s ', ' '\n')
	elif [[ -n $option ]]; then
		_ncr_value "$(_ncr_rows Options | awk -v name="$option" '$1 == name { print $2 }')"
	elif [[ -z $ended && $current == -* ]]; then
		_ncr_offer < <(_ncr_rows Options | cut -d ' ' -f 1)
	elif [[ $help == *$'\nCommands:\n'* ]]; then
		_ncr_offer < <(_ncr_rows Commands | cut -d ' ' -f $((${#command[@]} + 1)) | uniq)
	else
		_ncr_operand "$operands"
	fi
	return 0
}

complete -F _ncr_complete ncrtool netauth zia zia-token
