#!/usr/bin/env bats
# The package of `make deb`, installed by dpkg under a root of its own, and its completions.
load helpers

SYSTEM=$BATS_FILE_TMPDIR/system
PATH=$SYSTEM/usr/bin:$PATH

in_root() {
	PATH=$PATH:/usr/sbin:/sbin dpkg --root="$SYSTEM" --log=/dev/null --force-not-root --force-depends "$@"
}

setup_file() {
	DEBFULLNAME=mlpd DEBEMAIL=mlpd@example.org make -s -C "$ROOT" deb DEBDIR="$BATS_FILE_TMPDIR"
	PACKAGE=$(echo "$BATS_FILE_TMPDIR"/mlpd_*.deb)
	mkdir -p "$SYSTEM/var/lib/dpkg"
	in_root --install "$PACKAGE"
	export PACKAGE
}

@test "the package installs, names what it needs, and records and reads a program" {
	empty "$(in_root --verify mlpd)"
	same "mlpd-cat $(dpkg-deb -f "$PACKAGE" Version)" "$(mlpd-cat --version)"
	same "$(dpkg-deb -f "$PACKAGE" Maintainer)" 'mlpd <mlpd@example.org>'
	for library in libc6 libdw libjansson zlib1g; do
		holds "$(dpkg-deb -f "$PACKAGE" Depends)" $library
	done
	holds "$(apt-get install --simulate --reinstall "$PACKAGE")" 'Conf mlpd '
	holds "$(ldd "$(command -v mlpd-record)" | grep libmlpd)" "$SYSTEM/usr/"

	mcs -out:game.exe "$ROOT/tests/programs/Game.cs"
	mlpd-record -q --calls=Update -- mono game.exe
	same "$(mlpd-stack --of calls output.mlpd)" 'Game.Game:Update () 4'
	holds "$(gzip -dc "$SYSTEM/usr/share/man/man1/mlpd-stack.1.gz")" '.SH EXAMPLES'
}

# completes SETUP SHELL...: types each line with a tab behind it, on a terminal.
completes() {
	local typed wanted
	touch trace.mlpd
	cat >cases <<-'EOF'
		mlpd-stack --rev|mlpd-stack --reverse
		mlpd-stack --of native-l|mlpd-stack --of native-leaked
		mlpd-stack --idle --of=lock|mlpd-stack --idle --of=lock-wait
		mlpd-heap -qf hea|mlpd-heap -qf heapsnapshot
		mlpd-report --reports=gc,slo|mlpd-report --reports=gc,slowest
		mlpd-filter --type call,fin|mlpd-filter --type call,finalizer
		mlpd-report --fail-above=alloc-count:A=1 tra|mlpd-report --fail-above=alloc-count:A=1 trace.mlpd
		mlpd-stack --diff=tra|mlpd-stack --diff=trace.mlpd
		mlpd-cat -o tra|mlpd-cat -o trace.mlpd
		mlpd-cat --thread tra|mlpd-cat --thread tra
		mlpd-cat -- --res|mlpd-cat -- --res
		mlpd-record --heapshot=on|mlpd-record --heapshot=ondemand
		mlpd-record --cpu=100 -o t -- mlpd-to-p|mlpd-record --cpu=100 -o t -- mlpd-to-pprof
		mlpd-record --alloc mlpd-cat --res|mlpd-record --alloc mlpd-cat --resolve
	EOF
	{
		echo "$1"
		while IFS='|' read -r typed wanted; do
			printf '%s\t\001echo >>completed \n' "$typed"
			echo "$wanted" >>wanted
		done <cases
		echo exit
	} >keys
	HOME=$PWD TERM=vt100 timeout 60 script -qec "${*:2}" /dev/null <keys >screen
	same "$(<completed)" "$(<wanted)"
}

@test "bash completes options, values, files and the recorded command" {
	BASH_COMPLETION_USER_DIR=$SYSTEM/usr/share/bash-completion \
		completes '. /usr/share/bash-completion/bash_completion' bash --norc -i
}

@test "zsh completes options, values, files and the recorded command" {
	local start="fpath=($SYSTEM/usr/share/zsh/vendor-completions \$fpath); autoload compinit; compinit -uD"
	completes "$start; bindkey -e; zstyle ':completion:*' insert-tab false" zsh -fi
}
