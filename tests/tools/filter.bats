#!/usr/bin/env bats
# mlpd-filter on small traces made by hand, and its options.
load ../helpers

CALLS=$DATA/v17-calls.mlpd.gz

# The events of the filtered trace t, without those that only name something.
kept() {
	mlpd-filter -q "$@" t | mlpd-cat --resolve |
		jq -r 'select(.type | test("header|buffer|jit|_load|symbol|^thread_") | not)
			| [.time, .type, .method_name // .phase // empty, (.frame_names // [])[]] | join(" ")'
}

nested() {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		10 1 enter a
		20 1 enter b
		25 1 alloc "vtable":"0x20","size":8
		30 1 leave b
		40 1 leave a
	EOF
}

@test "frames open at a window's edges are opened and closed there" {
	nested
	same "$(kept --from 22ns --to 35ns)" $'22 enter A\n22 enter B\n25 alloc\n30 leave B\n35 leave A'
	same "$(kept --time 12ns-15ns)" $'12 enter A\n15 leave A'
}

@test "a window includes its start and excludes its end, and time zero stays" {
	nested
	same "$(kept --type alloc --time 25ns-26ns)" '25 alloc A B'
	same "$(kept --to 25ns)" $'10 enter A\n20 enter B\n25 leave B\n25 leave A'
	same "$(mlpd-filter --from 30ns t | mlpd-cat | jq 'select(.type == "header").time_zero')" 1000000
}

@test "events before time zero stay unless --from is given" {
	trace 17 >t <<<$'-5 1 throw\n5 1 throw'
	same "$(kept --to 1)" $'-5 throw\n5 throw'
	same "$(kept --from 0)" '5 throw'
	same "$(kept --time -6ns-0)" '-5 throw'
}

@test "--stack keeps callers as context, with no time or calls of their own" {
	nested
	same "$(kept --stack B)" $'20 enter A\n20 enter B\n25 alloc\n30 leave B\n30 leave A'
	same "$(mlpd-filter --stack B t | mlpd-stack --of calls)" 'A;B 1'
	same "$(mlpd-filter --not-stack B t | mlpd-stack --of calls)" 'A 1'
	same "$(mlpd-filter --not-stack B t | mlpd-stack --of call-time)" 'A 20'
	same "$(mlpd-filter --not-stack B t | mlpd-filter --to 35ns | mlpd-stack --of calls)" 'A 1'
}

@test "samples go by their own thread and time, which may be named last" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		90 9 buffer
		10 1 sample "ips":[],"frames":["0xa"]
		20 2 sample "ips":[],"frames":["0xb"]
		30 2 sample "ips":[],"frames":["0xb"]
		95 9 thread_name "name":"Dumper"
		99 2 thread_name "name":"Worker [2]"
	EOF
	same "$(mlpd-cat -f mlpd t | mlpd-filter --thread 'W*r [?]' --to 30ns | mlpd-stack -q)" 'B 1'
	same "$(kept --thread 0x1)" '10 sample A'
	same "$(kept --thread 0x1 --thread 'Worker [2]' --not-thread 0x2)" '10 sample A'
}

@test "old samples have no thread: --thread drops them and says why" {
	run -0 mlpd-filter --thread alpha -o part "$DATA/v10-sample.mlpd.gz"
	holds "$output" "dropped $(jq .samples.total "$DATA/v10-sample.expect.json") samples"
	holds "$output" 'from data version 11'
	same "$(mlpd-cat part | grep -c '"type":"sample"')" 0
}

@test "a sample stays idle when those that showed it to be are dropped" {
	trace 17 >t <<-'EOF'
		name a (wrapper managed-to-native) System.Threading.Thread:SleepInternal (int)
		1 1 sample "ips":["0x9000"],"frames":["0xa"]
		2 1 sample "ips":["0x9000"],"frames":["0xa"]
		3 2 sample "ips":["0x9000"],"frames":[]
		4 2 sample "ips":["0x8000"],"frames":[]
	EOF
	same "$(mlpd-filter --from 3ns t | mlpd-stack -q)" '[native] 0x8000 1'
}

@test "a lock wait and a pause stay whole, where they began" {
	trace 17 >t <<-'EOF'
		10 1 monitor "phase":"contention"
		30 1 monitor "phase":"acquired"
		15 2 gc_phase "phase":"stopping","generation":0
		25 2 gc_phase "phase":"restarted","generation":0
		40 2 throw
	EOF
	same "$(kept --to 20ns)" $'10 monitor contention\n30 monitor acquired\n15 gc_phase stopping\n25 gc_phase restarted'
	same "$(kept --from 20ns)" '40 throw'
	same "$(kept --thread 0x1 | grep -c gc_phase)" 2
}

@test "dropped readings are folded into the next, also those of counters that it leaves out" {
	trace 17 >t <<-'EOF'
		50 1 counter_values "values":[{"index":1,"kind":"long","raw":1000}]
		40 2 counter_values "values":[{"index":1,"kind":"long","raw":100}]
		20 1 counter_values "values":[{"index":1,"kind":"long","raw":10},{"index":2,"kind":"double","raw":2.5}]
		10 2 counter_values "values":[{"index":1,"kind":"long","raw":1},{"index":2,"kind":"double","raw":9}]
	EOF
	same "$(mlpd-filter -f jsonl --from 30ns t | jq -c '.values // empty | map(.raw)')" $'[1000]\n[111,2.5]'
}

@test "--type keeps the names that its events need, and no others" {
	types() {
		mlpd-filter "$@" "$CALLS" | mlpd-cat | grep -v '"mlpd:without=' | jq -r .type | sort -u |
			grep -Ev 'header|buffer|^thread_' | xargs
	}
	same "$(types --type gc)" 'gc_moves gc_phase gc_resize'
	same "$(types --type THROW,monitor)" 'jit monitor throw'
	same "$(types --type enter --not-type jit)" 'enter jit leave unwind'
	same "$(types --class Small)" 'alloc class_load domain_load domain_name image_load jit vtable_load'
}

@test "a name matches exactly, else in a shorter form, else as a glob" {
	trace 17 >t <<-'EOF'
		name a Game.Leak:Grow (int)
		name b Game.Tree:Grow ()
		name c Game.Leak:GrowAll (int[])
		name d Grow*
		1 1 throw "frames":["0xa"]
		2 1 throw "frames":["0xb"]
		3 1 throw "frames":["0xc"]
		4 1 throw "frames":["0xd"]
	EOF
	matched() {
		kept --stack "$1" | cut -c1 | xargs
	}
	same "$(matched 'Game.Leak:Grow (int)')" 1
	same "$(matched Leak:Grow)" 1
	same "$(matched Grow)" '1 2'
	same "$(matched 'Grow*')" 4
	same "$(matched 'Gro?*')" '1 2 3 4'
	same "$(matched '*(int[])')" 3
}

@test "--class keeps the allocations of a class" {
	same "$(mlpd-filter --class 'Box<*>' "$CALLS" | mlpd-stack --of alloc-count | leaves | jq -c '[.[]] | sort')" '[20,30]'
	same "$(mlpd-stack -q --class Small "$DATA/v02-calls.mlpd.gz" | total)" 24000
}

@test "a name that matches nothing fails with the nearest, unless another file has it" {
	run -1 mlpd-filter -o part --thread Alpha "$CALLS"
	holds "$output" "no thread matches 'Alpha'; the nearest names are 'alpha', "
	run -1 mlpd-stack --not-stack AlfaLeaf "$CALLS"
	holds "$output" "the nearest names are 'Work.Cpu:AlphaLeaf (int)', "
	[[ ! -e part ]]
	nested
	same "$(mlpd-stack -q --of calls --stack B t "$CALLS")" 'A;B 1'
}

@test "a selection of nothing fails and says what there is" {
	run -1 mlpd-filter -o part --from 2m "$CALLS"
	holds "$output" 'nothing is selected'
	holds "$output" 'to 1.455 s and holds call, alloc, '
	run -1 mlpd-filter -o part --type sample "$CALLS"
}

@test "durations are exact and take any unit; a wrong one is named" {
	trace 17 >t <<<$'1099999999 1 throw\n1100000000 1 throw\n1100000001 1 throw'
	for from in 1.1 1.1S 1100ms 1100000us 1100000000ns '1.1 s' .01833333334m; do
		same "$(kept --from "$from" --to 1.100000001)" '1100000000 throw'
	done
	run -2 mlpd-filter --from 1,5 t
	holds "$output" comma
	run -2 mlpd-filter --from 1e3 t
	run -2 mlpd-filter --to 99999999999999999999 t
	run -2 mlpd-filter --from 2 --to 1 t
	run -2 mlpd-filter --time 2 t
	run -2 mlpd-filter --type samples,nonsense t
	holds "$output" "unknown type 'nonsense'"
}

@test "each joined trace is cut by its own time zero" {
	nested
	sed 's/1000000/5000000/' t >u
	same "$(cat t u | mlpd-filter --from 35ns | mlpd-stack -q)" 'A 10'
}
