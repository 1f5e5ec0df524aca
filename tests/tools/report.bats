#!/usr/bin/env bats
# mlpd-report. tests/analysis/real-traces.bats has its figures, and tests/viewers has it beside mprof-report.
load ../helpers

CALLS=$DATA/v17-calls.mlpd.gz

# figure FILTER OPTION...: a part of the JSON report.
figure() {
	mlpd-report -f json "${@:2}" | jq -c "$1"
}

# methods OPTION...: "NAME CALLS SELF TOTAL" for each method.
methods() {
	mlpd-report -f json --reports=call "$@" |
		jq -r '.call.methods | sort_by(.name)[] | "\(.name) \(.calls) \(.self_ns) \(.total_ns)"'
}

# pause START END [THREAD]
pause() {
	echo "$1 ${3:-1} gc_phase \"phase\":\"stopping\",\"generation\":0"
	echo "$2 ${3:-1} gc_phase \"phase\":\"restarted\",\"generation\":0"
}

# alloc TIME CLASS OBJECT [SIZE], up to version 14.
alloc() {
	echo "$1 1 alloc \"class\":\"0x$2\",\"object\":\"0x$3\",\"size\":${4:-16}"
}

# class TIME ID NAME
class() {
	echo "$1 1 class_load \"class\":\"0x$2\",\"name\":\"$3\""
}

@test "the text has the labels that scripts search for" {
	mlpd-report "$CALLS" >text
	grep -qx "Total calls: $(jq .calls.total "${CALLS%.mlpd.gz}.expect.json")" text
	grep -qx 'Total memory allocated: 5342664 bytes in 2555 objects' text
	grep -qx '     24000       1000       24 Work.Small' text
	grep -qx $'\tJIT helpers: 0' text
	grep -qx $'\tDomain: (nil), friendly name: "Workload.exe"' text
	mlpd-report --reports=call,header,CALL --out=file "$CALLS"
	same "$(grep '^M' file)" $'Method call summary\nMono log profiler data'
}

@test "a pipe, JSON Lines and one section at a time give the same as the file" {
	for name in v04-calls v13-heapshot v17-extras; do
		local trace=$DATA/$name.mlpd.gz
		mlpd-report -f json --verbose "$trace" >whole
		gzip -dc "$trace" | mlpd-report -f json --verbose | cmp - whole
		mlpd-cat "$trace" | mlpd-report -f json --verbose | cmp - whole
		for section in $(jq -r 'to_entries[] | select(.value.recorded?).key' whole); do
			same "$(figure ".$section" --verbose --reports="$section" "$trace")" \
				"$(jq -c ".$section" whole)"
		done
	done
}

@test "traces add up by name, as files or joined" {
	mlpd-report -f json "$CALLS" "$DATA/v04-calls.mlpd.gz" >two
	cat "$CALLS" "$DATA/v04-calls.mlpd.gz" | mlpd-report -f json | cmp - two
	same "$(jq -c '[.processes, .exception.throws, (.alloc.classes[] | select(.name == "Work.Small").count),
		(.call.methods[] | select(.name | test("Calls:Fib")).calls)]' two)" '[2,24,2000,930]'
}

@test "recursion counts once in each thread, and unbalanced calls are repaired" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		name c C
		0 1 enter a
		10 1 enter a
		5 2 enter a
		25 2 leave a
		30 1 leave a
		35 1 leave c
		40 1 enter b
		50 1 enter c
		70 1 leave b
		100 1 leave a
		200 1 enter b
		207 1 throw "object":"0x8"
	EOF
	same "$(methods t)" $'A 3 90 120\nB 2 17 37\nC 1 20 20'
	same "$(methods --thread 0x2 t)" 'A 1 20 20'
	same "$(methods --time 45ns-60ns t)" $'A 1 0 15\nB 1 5 15\nC 1 10 10'
	same "$(methods --stack C t)" $'A 0 0 20\nB 0 0 20\nC 1 20 20'
}

@test "self times and calls are those of mlpd-stack" {
	for trace in "$DATA"/v{02-calls,13-coverage,17-calls}.mlpd.gz; do
		for pair in call-time:self_ns calls:calls; do
			same "$(figure ".call.methods | map(select(.${pair#*:} > 0)
				| {key: (.name | gsub(\";\"; \":\")), value: .${pair#*:}}) | sort | from_entries" "$trace")" \
				"$(mlpd-stack --wrappers --of "${pair%:*}" "$trace" | leaves | jq -cS .)"
		done
	done
}

@test "an id that is reused goes by its time, in one of several processes too" {
	{
		class 0 a Old && alloc 1 a 10 && alloc 6 a 20 && alloc 7 a 30 && class 5 a New
		echo '0 1 jit "method":"0xa","name":"First"'
		printf '%s\n' '10 1 enter a' '11 1 leave a' '20 1 enter a' '23 1 leave a'
		echo '15 1 jit "method":"0xa","name":"Second"'
	} | trace 7 >reused
	{ class 0 a Old && alloc 1 a 10; } | trace 7 >plain
	same "$(cat plain reused plain | figure '[.processes, (.alloc.classes[] | .name, .count)]' --reports=alloc)" \
		'[3,"Old",3,"New",2]'
	same "$(methods reused)" $'First 1 1 1\nSecond 1 3 3'
}

@test "--traces keeps the innermost frames, from backtraces as from calls" {
	for trace in "$DATA"/v17-{calls,alloc}.mlpd.gz; do
		same "$(figure '.exception.traces' --traces --maxframes=2 --short-names "$trace")" \
			'[{"weight":12,"frames":["Throws:WithFinally","Throws:Thrower"]}]'
		same "$(figure '.alloc.classes[] | select(.name == "Work.Small").traces
			| map(select(.frames | any(test("SiteA"))).weight) | add' --traces "$trace")" 16800
	done
}

@test "pauses have percentiles by nearest rank, whichever thread collects" {
	for i in {1..200}; do pause $((i * 1000000)) $((i * 1001000)) $((i % 3 + 1)); done | trace 17 >t
	mlpd-report --reports=gc t |
		grep -qx $'\tPauses: 200, in all: 20100us, p50: 100us, p90: 180us, p99: 198us, max: 200us'
}

@test "the most handles alive are counted in time order" {
	trace 17 >t <<-'EOF'
		10 1 handle_create "kind":"pinned","handle":1
		30 1 handle_create "kind":"pinned","handle":1
		20 2 handle_destroy "kind":"pinned","handle":1
	EOF
	same "$(figure .gc.handles t)" '[{"name":"pinned","created":2,"destroyed":1,"max":1}]'
}

@test "shares of samples are those of mlpd-stack, and recursion counts once" {
	for name in v06-sample v13-sample v17-sample; do
		local trace=$DATA/$name.mlpd.gz
		mlpd-stack -q "$trace" >stacks
		same "$(figure '.sample | [.counted, (.shares[] | select(.name | test("BetaLeaf")).self),
			(.shares[] | select(.name | test("GammaDown")).total)]' "$trace")" \
			"[$(total stacks),$(grep 'BetaLeaf (int) ' stacks | total),$(grep GammaDown stacks | total)]"
		same "$(figure '.sample | [.counted, (.shares | map(.self) | add)] == [.total, .total]' --idle "$trace")" true
	done
	same "$(figure '.sample.inferred > 300' "$DATA/v13-sample.mlpd.gz")" true
}

@test "throws go by class and by method, and lock waits by site" {
	for trace in "$DATA"/v{02-calls,11-calls,17-alloc}.mlpd.gz "$CALLS"; do
		same "$(figure '[(.exception | .classes[], .sites[] | .name, .throws),
			(.monitor.sites[] | .name, .contentions)]' --short-names "$trace")" \
			'["Oops",12,"Throws:Thrower",12,"Locks:WaitForIt",3,"Locks:GiveUp",3]'
		same "$(figure .monitor.wait_ns "$trace")" "$(mlpd-stack --of lock-wait "$trace" | total)"
	done
}

@test "a throw has the class of what was at its address then, and no guess" {
	{
		class 0 a A && class 0 b B && alloc 1 a 10
		echo '2 1 throw "object":"0x10"'
		echo '3 1 gc_moves "moves":[{"from":"0x10","to":"0x100"}]'
		alloc 4 b 10
		printf '%s 1 throw "object":"0x%s"\n' 5 10 6 100
		echo '7 1 gc_moves "moves":[{"from":"0x50","to":"0x100"}]'
		echo '8 1 throw "object":"0x100"'
	} | trace 13 >t
	same "$(figure '.exception | [.unknown_class, (.classes[] | .name, .throws)]' t)" '[1,"A",2,"B",1]'
}

@test "--thread and --time apply to every section" {
	same "$(figure '[.thread.threads[].name, .alloc.count < 50, .exception.throws, .monitor.contentions,
		(.metadata.images | length), (.domain.domains | length), (.call.methods | any(.name | test("Beta")))]' \
		--thread alpha "$CALLS")" '["alpha",true,0,0,0,0,false]'
	same "$(figure '.stats.types | map(.name) | [any(. == "TYPE_ENTER"), any(. == "TYPE_JIT")]' \
		--reports=stats --thread alpha "$CALLS")" '[true,false]'
	local filter='[.jit.helpers, .gc.collections, .gc.moves, .alloc.bytes, .call.self_ns,
		.exception.throws, .monitor.wait_ns, .sample.total, (.heapshot.snapshots, .metadata.images,
		.domain.domains, .context.contexts | length), (.stats.types[] | select(.name == "TYPE_JIT").count) // 0]'
	for name in v03-calls v13-heapshot v17-extras; do
		local options=(--reports="jit,gc,alloc,call,exception,monitor,sample,heapshot,metadata,domain,context,stats" -q "$DATA/$name.mlpd.gz")
		same "$({ figure "$filter" --to 0.3 "${options[@]}" && figure "$filter" --from 0.3 "${options[@]}"; } |
			jq -cs 'transpose | map(add)')" "$(figure "$filter" "${options[@]}")"
	done
	same "$(figure .jit.compiled_methods --from 0.3 "$CALLS")" \
		$((391 - $(figure .jit.compiled_methods --to 0.3 "$CALLS")))
	same "$(figure '.thread.threads | map(.name) | [any(. == "alpha"), any(. == "lock holder")]' --time 0.01-0.02 "$CALLS")" \
		'[true,false]'
	same "$(figure '.counters.counters[] | select(.name == "Page Faults").value' --time 1.5-2.0 "$DATA/v17-counters.mlpd.gz")" \
		"$(figure '.counters.counters[] | select(.name == "Page Faults").readings[1].value' --verbose "$DATA/v17-counters.mlpd.gz")"
}

@test "each window of slowest, pasted, holds that call, pause or wait" {
	local window
	for trace in "$CALLS" "$DATA/v04-calls.mlpd.gz"; do
		mlpd-report --method BetaLeaf -n 1 "$trace" >text
		mlpd-report --method BetaLeaf -n 1 -f json "$trace" >figures
		holds "$(<text)" '[beta "quoted"; back\slash] Work.Cpu:BetaLeaf (int)'
		set -- calls '.call.methods[] | select(.name | test("BetaLeaf")).total_ns' \
			pauses .gc.pause_total_ns waits .monitor.wait_ns
		while read -ra window; do
			same "$(figure "$2" "${window[@]}" "$trace")" "$(jq ".slowest.$1[0].duration_ns" figures)"
			shift 2
		done < <(grep -o -- '--from [^ ]* --to [^ ]*' text)
		same $# 0
	done
	run -1 mlpd-report --method BetaLeef "$CALLS"
	holds "$output" "the nearest names are 'Work.Cpu:BetaLeaf (int)'"
}

@test "slowest keeps the longest of many, in order" {
	for i in {1..100}; do printf '%s 1 %s a\n' $((i * 1000)) enter $((i * 1000 + i * 37 % 101)) leave; done |
		trace 17 >t
	same "$(figure '.slowest.calls | map(.duration_ns)' --reports=slowest -n 3 t)" '[100,99,98]'
	same "$(figure '.slowest.calls | length' --reports=slowest -n 0 t)" 100
}

@test "--find follows an object through its moves, and --track an address" {
	{
		class 0 a Wanted && class 0 b Other && alloc 1000000 a 10 24
		echo '2000000 1 gc_moves "moves":[{"from":"0x10","to":"0x100"}]'
		alloc 3000000 b 10
		echo '4000000 1 handle_create "kind":"normal","handle":7,"object":"0x100"'
		echo '5000000 1 heap_object "object":"0x10","class":"0xb","size":16,"references":[{"offset":8,"object":"0x100"}]'
	} | trace 13 >t
	local story='Object 0x10 created (Wanted, 24 bytes) at 0.001 secs.
Object 0x10 moved to 0x100
Object 0x100 referenced from handle 7 at 0.004 secs.
Object 0x100 referenced from 0x10 (Other).'
	same "$(mlpd-report --find=T:ant t)" "$story"
	same "$(mlpd-report --find=S:17 t)" "$story"
	same "$(mlpd-report --track=0x100 t | head -n 1)" 'Object 0x100 moved from 0x10'
	run -1 mlpd-report --find=T:Other --find=S:17 t
	holds "$output" 'no such object'
}

@test "stats account for every byte of a trace" {
	for name in v02-alloc v10-coverage v14-sample-early v17-heapshot v17-calls-32bit; do
		gzip -dc "$DATA/$name.mlpd.gz" >t
		same "$(figure '.stats | 48 * .buffers + (.types | map(.bytes) | add)' --reports=stats t)" \
			$(($(wc -c <t) - $(grep -aboF $'\x01LPM' t | sed -n '1s/:.*//p')))
	done
}

@test "lcov has the hits of each line and method, added up over traces" {
	local trace=$DATA/v13-coverage.mlpd.gz
	mlpd-report --reports=coverage "$trace" |
		grep -qxF $'\tWorkload (/srv/app/Workload.exe) 77% covered (79 methods - 61 covered)'
	mlpd-report -o two.info "$trace" "$trace"
	same "$(grep -c ^SF: two.info)" 1
	grep -qx 'FNDA:2,Work.Calls:Inner ()' two.info
	grep -qx DA:69,2 two.info
	grep -qF 'Work.Program:Start (string;System.Threading.ThreadStart)' two.info
	trace 13 >t <<-'EOF'
		0 1 coverage_method "assembly_name":"a","class_name":"C","name":"F","signature":"","file":"a.cs","statements":4,"serial":7
		0 1 coverage_statement "serial":7,"offset_delta":1,"hits":2,"line":3
		0 1 coverage_statement "serial":7,"offset_delta":1,"hits":9,"line":3
		0 1 coverage_statement "serial":7,"offset_delta":1,"hits":0,"line":4
		0 1 coverage_statement "serial":7,"offset_delta":1,"hits":5,"line":16707566
	EOF
	same "$(mlpd-report -f lcov t | xargs)" \
		'TN: SF:a.cs FN:3,C:F () FNDA:2,C:F () FNF:1 FNH:1 DA:3,9 DA:4,0 LF:2 LH:1 end_of_record'
	run -1 mlpd-report -f lcov "$CALLS"
	holds "$output" 'no coverage; record with mlpd-record --coverage'
}

@test "names stay text" {
	{ class 0 a 'A\u001b[31m\nTotal calls: 9' && alloc 1 a 10; } | trace 13 | mlpd-cat -f mlpd |
		sed 's/31m/31\xff/' >t
	mlpd-report --reports=alloc t | grep -qF ' A�[31��Total calls: 9'
	same "$(figure '.alloc.classes[0].name' t)" '"A�[31��Total calls: 9"'
}

@test "a report that was not recorded is a failure, or among others a note" {
	run -1 mlpd-report --reports=call "$DATA/v17-sample.mlpd.gz"
	holds "$output" 'no calls; record with mlpd-record --calls'
	run -0 mlpd-report --reports=call,sample "$DATA/v17-sample.mlpd.gz"
	holds "$output" 'no calls; record with'
	holds "$(mlpd-report "$DATA/v17-sample.mlpd.gz")" $'Throws: 0\n\t(not recorded; '
}

@test "a mistyped value lists the valid ones" {
	run -2 mlpd-report --reports=calls "$CALLS"
	holds "$output" "unknown report 'calls'; --reports takes header, jit, "
	run -2 mlpd-report --method-sort=time "$CALLS"
	holds "$output" 'takes total, self, calls'
	for option in --find=Small --track=zz --maxframes=-1 --top=x '--reports=,'; do
		run -2 mlpd-report "$option" "$CALLS"
		holds "$output" "${option%=*} takes"
	done
	run -2 mlpd-report --method Main --reports=call "$CALLS"
	holds "$output" '--reports=slowest'
}
