#compdef @TOOLS@
# Zsh completion for the mlpd tools, which tell what may come next: see --complete in mlpd(7).

local -a answer expl
answer=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

case $answer[1] in
words)
	compset -P 1 '--*='
	compset -P '*,'
	_wanted values expl 'option or value' compadd -- $answer[2,-1]
	;;
files)
	compset -P 1 '--*='
	_files
	;;
command\ *)
	shift ${answer[1]#* } words
	((CURRENT -= ${answer[1]#* }))
	_normal
	;;
*)
	return 1
	;;
esac
