#!/usr/bin/env bats
# mlpd-record touches only its own files, and shares a path with no other recording.
load agent
load steps

version() {
	mlpd-cat "$1" | jq -s '.[0].data_version'
}

# made FILE CLASS: how many of its objects the trace has.
made() {
	mlpd-stack -q --of alloc-count "$1" | of "$2"
}

@test "only the files of this recording's processes are listed and converted" {
	local empty
	empty=$(program Empty)
	mlpd-record -q -o stranger "$MONO" "$empty"
	# shellcheck disable=SC2016 # for the inner shell
	run -0 mlpd-record --data-version 13 -o app.mlpd sh -c '
		"$1" "$2"
		"$1" "$2" & echo $! >pid; wait
		cp stranger app.4194999.mlpd
		"$1" "$2" & echo $! >replaced; wait
		cp stranger copy; mv copy "app.$!.mlpd"' - "$MONO" "$empty"
	same "$(grep 'another Mono' <<<"$output")" "mlpd-record: another Mono process wrote $(pwd -P)/app.$(<pid).mlpd"
	same "$(version app.mlpd) $(version "app.$(<pid).mlpd")" '13 13'
	cmp stranger app.4194999.mlpd
	cmp stranger "app.$(<replaced).mlpd"
}

@test "a recording to a path that is being written goes beside it, and says so" {
	begin mlpd-record --alloc -o app.mlpd "$MONO"
	step first
	eventually test -s app.mlpd
	run -0 mlpd-record -q --alloc -o app.mlpd "$MONO" "$(program Steps)" <<<second
	finish
	local beside=(app.[0-9]*.mlpd)
	holds "$output" "app.mlpd: taken by another writer; recording into ${beside[0]}"
	same "$(made app.mlpd First) $(made "${beside[0]}" Second)" '100 100'
	[[ ! -e app.mlpd.old ]]
}

@test "the agent's own output is respected too, and so is a recording that came in between" {
	local steps
	steps=$(program Steps)
	begin "$MONO" --profile=mlpd:alloc,output=t
	run -0 mlpd-record -q -o t "$MONO" "$steps" </dev/null
	holds "$output" 'taken by another writer'
	step first
	finish
	same "$(made t First)" 100

	# shellcheck disable=SC2016 # for the inner shell
	run -0 mlpd-record -q --alloc -o u sh -c 'cp t u; echo second | "$@"' - "$MONO" "$steps"
	cmp t u
	same "$(made u.[0-9]* Second)" 100
}

@test "FILE.old is replaced only if it is a trace" {
	local steps
	steps=$(program Steps)
	echo mine >t.old
	mlpd-record -q --alloc -o t "$MONO" "$steps" <<<first
	mlpd-record -q --alloc -o t "$MONO" "$steps" <<<second
	run -0 mlpd-record --alloc -o t "$MONO" "$steps" <<<third
	holds "$output" 'kept the earlier file as t.old.2'
	same "$(<t.old) $(made t.old.2 Second) $(made t Third) $(echo t*)" 'mine 100 100 t t.old t.old.2'
}
