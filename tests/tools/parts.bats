#!/usr/bin/env bats
# Reading the parts of a rotated recording. tests/agent/rotation.bats has real ones.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

# note TIME THREAD TEXT: an annotation.
note() {
	echo "$1 $2 symbol \"address\":\"0x0\",\"size\":0,\"name\":\"mlpd:$3\""
}

# part NUMBER [PID]: Main is open throughout, and calls Step for 10 ns in each 100.
part() {
	local from=$((($1 - 1) * 100))
	local names=('0 0 jit "method":"0x1","address":"0x100","size":8,"name":"Main"'
		'0 0 jit "method":"0x2","address":"0x200","size":8,"name":"Step"')
	{
		note 0 0 "part=0x$1"
		((!from)) || note 0 0 "from=$(printf 0x%x $((1000000 + from)))"
		((!from)) || printf '%s\n' "${names[@]}" "$from 1 enter 1" "$(note $from 1 again)"
		note "$from" 0 resume
		((from)) || printf '%s\n' "${names[@]}" '0 1 enter 1'
		printf '%s\n' "$((from + 90)) 1 enter 2" "$((from + 100)) 1 leave 2"
		note $((from + 100)) 0 continued
	} | trace 17 | sed "1s/}\$/,\"pid\":${2:-7}}/" | mlpd-cat -f mlpd
}

# figures FILE...: the processes, the compiled methods, and the calls and time of each method.
figures() {
	mlpd-report -q -f json "$@" |
		jq -r '[.processes, .jit.compiled_methods, (.call.methods | sort_by(.name)[] | .calls, .total_ns)] | join(" ")'
}

@test "parts are one process in any order and any form, and each stands alone" {
	part 1 >a
	part 2 | gzip >b
	part 3 | mlpd-cat >c
	same "$(figures a b c)" '1 2 1 300 3 30'
	same "$(figures c a b)" '1 2 1 300 3 30'
	same "$(figures b c)" '1 0 0 200 2 20'
	same "$(figures b)" '1 0 0 100 1 10'
	same "$({ part 1 && part 2 && part 3; } | figures)" '1 2 1 300 3 30'
	same "$(mlpd-cat -f mlpd a b c | figures)" '1 2 1 300 3 30'
	same "$(mlpd-cat -f mlpd --data-version 14 a b c | figures)" '1 2 1 300 3 30'
	same "$(figures --from 150ns a b c)" '1 0 1 150 2 20'
	same "$(figures --last 150ns a b c)" '1 0 1 150 2 20'
	same "$(mlpd-stack -q --of calls --diff a --diff b b c)" $'Main 1 0\nMain;Step 2 2'
}

@test "a gap, a cut, another recording and a filtered part are processes of their own" {
	part 1 >a
	part 2 >b
	part 3 >c
	part 2 8 >other
	run -0 --separate-stderr mlpd-report --reports=call a c
	holds "$stderr" 'a and 1 more: part 3 does not go on where the part before it ends'
	same "$(figures a c)" '2 2 1 200 2 20'
	mlpd-cat b | sed '$d' >short
	same "$(figures a short c)" '2 2 1 300 3 30'
	same "$(figures a other b)" '2 2 1 300 3 30'
	mlpd-filter --from 150ns -o narrowed b
	same "$(figures a narrowed)" '2 2 1 150 2 20'
}

@test "a part counts once, and a base's parts do not spill into the other side" {
	part 1 >a
	part 2 >b
	part 2 8 >other
	gzip -k b
	same "$(figures a b b.gz b)" '1 2 1 200 2 20'
	run -0 --separate-stderr mlpd-stack a b b.gz
	holds "$stderr" 'b.gz: skipped, as it is the same part as b'
	run -2 mlpd-report --diff a b other
	holds "$output" 'b would count for the other side'
	same "$(mlpd-stack -q --of calls --diff <(cat a b) other)" $'Main 1 0\nMain;Step 2 1'
}

@test "a damaged part is named, and the parts after it are read" {
	part 1 >a
	part 2 | head -c -2 >b
	part 3 >c
	run -3 --separate-stderr mlpd-stack --of calls a b c
	[[ $stderr == 'mlpd-stack: b: byte '* ]]
	holds "$output" 'Main;Step'
	run -1 sh -c 'mlpd-cat -f mlpd a b c >>c'
	holds "$output" 'c: the input is also the output'
	run -2 mlpd-cat --follow a c
}

@test "a suggested command names the parts by a pattern, if that gives no other file" {
	part 1 >app.1
	part 2 >app.2
	holds "$(mlpd-report --reports=summary app.1 app.2)" ' app.*'
	part 3 >app.3
	holds "$(mlpd-report --reports=summary app.1 app.2)" ' app.1 app.2'
}
