#!/usr/bin/env bats
# What the agent records, against the known answers of the programs in tests/programs.
# shellcheck disable=SC2016 # the variables of jq
load agent

# One recording serves several tests.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	record legacy,alloc,jit,heapshot Workload
}

workload() {
	ln -s "$BATS_FILE_TMPDIR/t" t
}

@test "every allocation is recorded with its size and its whole stack" {
	workload
	local classes=(Small Medium 'Box<Int32>' 'Box<String>' 'Cell[]' Deepest Oops Held Mortal Entry Payload)
	weights alloc-count >stacks
	same "$(of "${classes[@]}" <stacks)" '1000 200 30 20 4 1 12 17 25 300 300'
	same "$(weights alloc-bytes | of Small Medium 'Cell[]' Entry Payload)" '24000 12800 4194432 9600 14400'
	same "$(under 'Program:Main;Allocs:Run;Allocs:SiteA;Allocs:MakeSmall;Small ' <stacks)" 700
	same "$(under 'Program:Main;Allocs:Run;Allocs:SiteB;Allocs:MakeSmall;Small ' <stacks)" 300
	same "$(under "Program:Main;Allocs:Run;$(printf 'Allocs:Dive;%.0s' {1..40})Deepest " <stacks)" 1
}

@test "throws, clauses and contention are recorded with their stacks" {
	workload
	weights throws >stacks
	same "$(total stacks)" 12
	same "$(under 'Throws:Catcher;Throws:PassThrough;Throws:WithFinally;Throws:Thrower' <stacks)" 10
	same "$(under 'Throws:Filterer;Throws:PassThrough;Throws:WithFinally;Throws:Thrower' <stacks)" 2
	same "$(events clause 'map(select(.method_name | test("Throws:WithFinally")).kind) | [length, unique[]]')" \
		'[12,"finally"]'
	same "$(events clause 'map(select(.method_name | test("Throws:Catcher"))) | length')" 10
	same "$(events monitor 'group_by(.phase) | map("\(.[0].phase) \(length)") | join(", ")')" \
		'acquired 3, contention 6, failed 3'
	weights lock-wait >stacks
	(($(under Locks:GiveUp <stacks) > 0 && $(under Locks:WaitForIt <stacks) > 0))
}

@test "handles, finalizers and collections are recorded" {
	workload
	# The thread without a name is the only one that calls Churn.
	same "$(events 'handle_create' 'map(select(.frame_names // [] | any(test("Handles:Churn \\("))))
		| group_by(.kind) | map(length) | sort')" '[5,5,5,7]'
	same "$(events 'handle_(create|destroy)' '
		map(select(.frame_names // [] | any(test("Handles:Churn \\("))).handle) as $ours
		| map(select(.type == "handle_destroy" and (.handle | IN($ours[])))) | length >= 20')" true
	within "$(number finalize_start)" 25 100
	same "$(number finalize_end)" "$(number finalize_start)"
	(($(number finalizers_start) > 0))
	same "$(events gc_phase 'map(select(.phase == "start").generation) | group_by(.) | map(length)')" '[2,5]'
	within "$(events gc_moves 'map(.moves | length) | add')" 600 5000
	(($(events gc_resize 'map(.size) | max') > 4194432))
}

@test "a snapshot at each major collection shows the leak grow, and its roots" {
	workload
	same "$(snapshots Work.Entry)" '0 100 200 300 300'
	same "$(snapshots Work.Payload)" '0 100 200 300 300'
	same "$(snapshots Work.Held)" '2 2 2 2 2'
	same "$(events 'roots|heap_object' 'map(select(.class_name == "Work.Registry").object) as $registries
		| any(.[].roots // [] | .[].object; IN($registries[]))')" true
	same "$(events root_range_add 'any(.source == "static")')" true
}

@test "threads, code and metadata have their names" {
	workload
	same "$(events thread_name 'map(.name) as $names
		| ["alpha", "beta \"quoted\"; back\\slash", "γάμμα 線程", "lock holder", "Main"] - $names')" '[]'
	(($(number thread_start) >= 6 && $(number thread_end) >= 5))
	same "$(events jit 'map(select(.name == "Work.Größe:Расчёт (int,string)" and .size > 0)) | length')" 1
	same "$(events helper '["specific_trampoline", "delegate_invoke"] - map(.kind)')" '[]'
	same "$(events image_load 'any(.name | endswith("/Workload.exe"))')" true
	same "$(events assembly_load 'any(.name | startswith("mscorlib, Version="))')" true
	same "$(events domain_name '.[0].name')" Workload.exe
	(($(number context_load) > 0))
	same "$(events header '.[0] | [.data_version, .port, .args]')" \
		'[17,0,"mlpd:legacy,alloc,jit,heapshot,output=t"]'
	same "$(events counter_values '[.[].values[] | select(.name == "Working Set")][-1].value > 1000000')" true
}

@test "mprof-report finds the same" {
	workload
	report --traces >summary
	grep -Eq '^ +24000 +1000 +24 Work\.Small$' summary
	holds "$(<summary)" 'Throws: 12'
	holds "$(<summary)" 'Lock contentions: 6'
	same "$(grep -c 'Heap shot [0-9]* at' summary)" 5
}

@test "calls are counted exactly, and every frame is left" {
	record calls,alloc Workload
	weights calls >stacks
	same "$(of Calls:{Outer,Middle,Inner,Fib,Ping,Pong,'Same<int>','Same<T_REF>'} Größe:Расчёт \
		Allocs:{MakeSmall,Dive} '(wrapper dynamic-method) Dynamic:made up: "name"' <stacks)" \
		'100 300 600 465 10 10 7 5 3 1000 40 11'
	same "$(under 'Program:Main;Calls:Run;Calls:Outer;Calls:Middle;Calls:Inner ' <stacks)" 600
	# After twelve exceptions, the next phase is still right under Main.
	same "$(under 'Program:Main;Locks:Run;Locks:GiveUp ' <stacks)" 3
	same "$(weights alloc-count | under 'Allocs:SiteA;Allocs:MakeSmall;Small ')" 700
	report --verbose --reports=call | grep -E ' 465 Work\.Calls:Fib'
}

@test "threads that run at once lose no call and no allocation" {
	record calls Calls 2 4
	same "$(weights calls | of Calls:Fib Add:Apply Xor:Apply)" '1200392 199808 199800'
	record alloc Allocs 10 12 4
	same "$(weights alloc-count | of Small Pair 'Cell[]')" '240000 120000 40000'
	same "$(weights alloc-bytes | of Small Pair 'Cell[]')" '5760000 3840000 11520000'
}

@test "calls=GLOB, callspec and calldepth choose the calls" {
	record 'calls=*:Apply*,calls=Calls:Run*' Calls 1
	same "$(weights calls)" $'Calls:Run 1\nCalls:Run;Add:Apply 24976\nCalls:Run;Xor:Apply 24975'
	record 'calls,callspec="T:Add,M:Calls:Fib"' Calls 1
	same "$(weights calls | of Calls:Fib Add:Apply Xor:Apply Calls:Run)" '150049 24976 0 0'
	run -0 profiled 'calls=Calls:Fib*,calldepth=3,output=t' "$(program Calls)" 1
	holds "$output" '150042 calls were deeper than the depth limit'
	same "$(weights calls | sed 's/.* //' | xargs)" '1 2 4'
}

@test "a stack deeper than maxframes is cut and marked, and 1,024 frames are the default" {
	record alloc Allocs 1 900
	same "$(weights alloc-count | grep ';Small ' | grep -oE ':P[io]ng' | wc -l)" 900
	record alloc Allocs 1 1100
	weights alloc-count --wrappers | grep ';Small ' >stacks
	same "$(under '[truncated];Allocs:P' <stacks)" 6000
	same "$(awk -F ';' '{ print NF - 2 }' stacks | uniq)" 1024
	record alloc,maxframes=8 Allocs 1
	weights alloc-count --wrappers | grep ';Small ' >stacks
	same "$(under '[truncated];' <stacks)" 6000
	same "$(awk -F ';' '{ print NF - 2 }' stacks | uniq)" 8
	record alloc,maxframes=0 Allocs 1
	same "$(weights alloc-count | under '[no stack];Small ')" 6000
}

@test "sampled allocations are scaled back up to the truth" {
	record alloc=4k Allocs 100
	# Of the rarest class about 2,300 objects are picked, so 12 % is over five standard deviations.
	within "$(number alloc)" 11000 14500
	local class count bytes
	while read -r class count bytes; do
		within "$(weights alloc-count | of "$class")" $((count * 88 / 100)) $((count * 112 / 100))
		within "$(weights alloc-bytes | of "$class")" $((bytes * 88 / 100)) $((bytes * 112 / 100))
	done <printed
	holds "$(<notes)" estimates
}

@test "dynamic methods and a domain's unloading leave the names right" {
	record legacy,alloc Events
	weights alloc-count >stacks
	same "$(of PlannedException Mortal Marker <stacks)" '100 100 1000'
	same "$(under 'Events:WithStackalloc;Object ' <stacks)" 100
	same "$(grep ';Object [0-9]*$' stacks | under ':Generated;Object ')" 100
	same "$(under 'Events:InOtherDomain;Object ' <stacks)" 1
	same "$(weights throws | under Events:Thrower)" 100
	same "$(number domain_unload)" 1
	same "$(events domain_name 'map(.name)')" '["Events.exe","second"]'
}

@test "snapshots come at every Nth major collection, or at exit" {
	record heapshot=2gc Heap 1000 6
	same "$(snapshots Node)" '1000 1000 1000'
	record heapshot-on-shutdown Heap 1000 3
	same "$(snapshots Node)" 1000
	record heapshot=ondemand Heap 1000 3
	empty "$(snapshots Node)"
}

@test "snapshots come by the clock, while the program sleeps" {
	record heapshot=50ms Steps <<<$'first\nawait\nawait\nawait'
	holds "$(snapshots First)" '100 100'
}

@test "coverage counts the runs of each line" {
	record coverage Workload
	local hits='
		map(select(.type == "coverage_method" and .name == $name)) as $records
		| map(select(.type == "coverage_statement" and .serial == $records[].serial))
		| [($records[0].file | sub(".*/"; "")), (map(.line) | min),
			(group_by(.serial) | map(map(.hits) | max) | add)]'
	local line
	line=$(grep -n 'static void Inner' "$ROOT/tests/programs/Workload.cs" | cut -d: -f1)
	same "$(events 'coverage_.*' "\"Inner\" as \$name | $hits")" "[\"Workload.cs\",$line,600]"
	same "$(events 'coverage_.*' "\"NeverCalled\" as \$name | $hits | .[2] // 0")" 0
	same "$(events coverage_assembly 'map(select(.name == "Workload")) | last | [.methods, .covered + .partly_covered] | .[1] > 50 and .[1] < .[0]')" true
}

@test "under the interpreter, stacks come from Mono" {
	profiled alloc,output=t --interp "$(program Allocs)" 1 3
	weights alloc-count >stacks
	same "$(of Small <stacks)" 6000
	# Mono's walk finds interpreted frames only under a call into the runtime.
	(($(grep ';String ' stacks | under 'Allocs:Main;int:Parse;') > 0))
}
