#!/usr/bin/env bats
# Programs that were not written for the recorder, run plain and under every mode.
# shellcheck disable=SC2154 # workload_command sets workload
load ../agent/helpers
load workloads

MODES=('' --cpu=20000 '--cpu --agent timers' --wall=1000 --calls --alloc '--alloc=64k --heapshot=exit'
	--native --coverage '--lines --cpu=1000 --alloc=64k')

setup_file() {
	cd "$BATS_FILE_TMPDIR" && prepare_workloads 1
}

# outcome NAME [COMMAND]...: the status, output and files of a run under that command, in a fresh folder.
outcome() (
	rm -rf run && mkdir run && cd run || exit
	workload_command "$1" "$BATS_FILE_TMPDIR"
	isolated timeout -k 5 200 "${@:2}" "${workload[@]}" >../printed 2>../complaints && echo 'status 0' ||
		echo "status $?"
	# Times and addresses differ from run to run, and so do the stamp and the id in an assembly.
	cat ../printed ../complaints | sed -E 's/Time: [0-9.]+ s//; /^(Guarded|Arithmetic) [0-9]+$/d
		/^mlpd agent: [0-9]+ /d'
	find . -type f -printf '%p %s\n' | sort
	find . -type f ! -name '*.dll' -exec cat {} + | cksum
)

# behaves_as_plain NAME STATUS TEXT: a plain run ends with that status, and its outcome holds the text.
behaves_as_plain() {
	local plain mode
	plain=$(outcome "$1")
	holds "$plain" "status $2"
	holds "$plain" "$3"
	for mode in "${MODES[@]}"; do
		echo "mode: $mode"
		# For the last two modes Mono loads symbols, and so prints stack traces with lines.
		[[ $mode != --coverage ]] || plain=$(outcome "$1" env MONO_ENV_OPTIONS=--debug)
		# shellcheck disable=SC2086 # a mode can be several words
		diff <(echo "$plain") <(outcome "$1" mlpd-record -q -o ../t $mode --)
		mlpd-report --reports=header t >summary
		rm -f t
	done
}

@test "the C# compiler behaves as in a plain run" {
	behaves_as_plain mcs 0 result.dll
}

@test "xbuild behaves as in a plain run" {
	behaves_as_plain xbuild 0 ./result
}

@test "nunit-console behaves as in a plain run" {
	behaves_as_plain nunit 1 'Tests run: 101, Errors: 0, Failures: 1'
}

@test "Boogie behaves as in a plain run" {
	behaves_as_plain boogie 0 'implementation Sum99'
}

@test "Newtonsoft.Json behaves as in a plain run" {
	behaves_as_plain json 0 399340
}

@test "an async service behaves as in a plain run" {
	behaves_as_plain service 0 '120 requests'
}
