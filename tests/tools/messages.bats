#!/usr/bin/env bats
# A newcomer's mistakes: each message names the cause and the next step.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

SAMPLES=$DATA/v17-sample.mlpd.gz
HEAP=$DATA/v17-heapshot.mlpd.gz

@test "a mistyped option gets the one that was meant, and a stray one gets no guess" {
	for pair in threads:thread revrese:reverse wraper:wrappers tittle:title ouput:output; do
		run -2 mlpd-stack "--${pair%:*}"
		same "${lines[0]}" "mlpd-stack: unknown option '--${pair%:*}'; did you mean '--${pair#*:}'?"
	done
	for stray in top html leaks; do
		run -2 mlpd-stack --$stray
		same "${lines[0]}" "mlpd-stack: unknown option '--$stray'"
	done
}

@test "a file that an option has taken as its value is pointed out" {
	cp "$HEAP" t
	run -2 on_terminal mlpd-heap --paths t
	holds "$output" "no FILE is given, as 't' is the value of --paths"
	run -2 on_terminal mlpd-heap --paths Node
	[[ $output != *'no FILE'* ]]
}

@test "a program is no trace" {
	printf 'MZ\220\0\3\0\0\0' >app.exe
	for program in app.exe "$BASH"; do
		run -1 mlpd-report "$program"
		holds "$output" 'is a program, not a trace: mlpd-record runs one'
	done
}

@test "nor is the JSON that a tool has made of one" {
	for tool in mlpd-to-chrome mlpd-stack mlpd-report mlpd-heap 'mlpd-heap -f heapsnapshot'; do
		# shellcheck disable=SC2086 # with its option
		$tool -q -o result.json "$HEAP"
		run -1 mlpd-cat result.json
		holds "$output" 'is the result of a tool, not a trace'
	done
}

@test "what the selection has left out is not blamed on the recording" {
	run -1 mlpd-heap --from 100s "$HEAP"
	holds "$output" 'no heap snapshots in the selected part; --list'
	for weight in --quiet --of=samples; do
		run -1 mlpd-stack $weight --type jit "$SAMPLES"
		holds "$output" 'the trace has some elsewhere'
	done
	run -1 mlpd-stack --of calls --type jit "$SAMPLES"
	holds "$output" 'record with mlpd-record --calls'
	run -1 mlpd-report --class System.String "$SAMPLES"
	holds "$output" '--class picks allocations'
}

@test "--method on a trace without calls says so" {
	mlpd-filter --not-type call -o t "$DATA/v17-calls.mlpd.gz"
	run -1 mlpd-report --method Main t
	holds "$output" '--method needs calls'
	run -0 mlpd-report --reports=gc,slowest --method Main t
	holds "$output" '--method needs calls'
	holds "$output" 'GC summary'
}

@test "an output whose name promises another format gets a note" {
	run -0 mlpd-to-pprof -o p.svg "$SAMPLES"
	holds "$output" 'p.svg will not be svg, as this tool writes only pprof'
	run -0 mlpd-to-pprof -o p.prof "$SAMPLES"
	[[ $output != *'will not be'* ]]
}

@test "an output in a missing folder" {
	run -1 mlpd-cat -o missing/out "$SAMPLES"
	holds "$output" 'make its folder first'
}
