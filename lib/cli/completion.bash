# Bash completion for the mlpd tools, which tell what may come next: see --complete in mlpd(7).

_mlpd() {
	# shellcheck disable=SC2034 # set by _init_completion
	local cur prev words cword answer value at
	_init_completion -n =: || return
	mapfile -t answer < <("${words[0]/#\~\//$HOME/}" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)

	case ${answer[0]-} in
	words)
		# Bash replaces only what follows an equals sign.
		value=${cur#*=}
		mapfile -t COMPREPLY < <(compgen -P "${value%"${value##*,}"}" -W "${answer[*]:1}" -- "${value##*,}")
		;;
	files)
		cur=${cur#--*=}
		_filedir
		;;
	command\ *)
		# COMP_WORDS is also split at equals signs and colons, so it counts differently.
		for ((at = ${answer[0]#* }; at < COMP_CWORD; at++)); do
			[[ ${COMP_WORDS[at]} != "${words[${answer[0]#* }]}" || ${COMP_WORDS[at - 1]} == [=:] ]] || break
		done
		_command_offset "$at"
		;;
	esac
}

complete -F _mlpd @TOOLS@
