#!/usr/bin/env bats
# mlpd-to-chrome, as jq reads it. tests/viewers/chrome.bats has the real viewers.
load ../helpers

# Fails unless each track is named, in one piece and in time order, with slices that nest and are
# closed and not empty. Gives its input's events with .track, and slices with .dur and .path.
# shellcheck disable=SC2016
export WALK='def walk_tracks:
	(.traceEvents | map(select(.name == "thread_name") | {"\(.tid)": .args.name}) | add) as $names
	| foreach ((.traceEvents[] | select(.ph != "M" and .ph != "C")), {ph: "end"}) as $e
		({open: [], done: {}};
		if .tid == $e.tid then if $e.ts < .ts then error("back in time: \($e)") else . end
		elif .open != [] or .done["\($e.tid)"] then error("a broken track before \($e)")
		else .tid = $e.tid | .done["\($e.tid)"] = true end
		| .ts = $e.ts | .event = $e
		| if $e.ph == "B" then .open += [$e]
		elif $e.ph != "E" then .
		elif .open[-1].name != $e.name or .open[-1].ts >= $e.ts then error("a bad end: \($e)")
		else .event = .open[-1] + {ph: "X", dur: ($e.ts - .open[-1].ts), path: .open}
			| .open |= .[:-1] end;
		.event | select(.ph == "X" or .ph == "I")
		| .track = ($names["\(.tid)"] // error("a track without a name: \(.)")));'

# show CATEGORY [OPTION]...: "TRACK: PATH START+LENGTH" in microseconds, for the trace t.
show() {
	mlpd-to-chrome -q "${@:2}" t | jq -r --arg cat "$1" "$WALK"'
		[walk_tracks | select(.cat == $cat)] | sort_by(.tid, .ts, (.path | length))[]
		| "\(.track): \(.path // [.] | map(.name) | join(";")) \(.ts)" +
			if .dur then "+\(.dur * 1000 | round / 1000)" else "" end'
}

# counter NAME [OPTION]...: "MILLISECONDS=VALUE ..."
counter() {
	mlpd-to-chrome -q "${@:2}" t | jq -r --arg name "$1" \
		'[.traceEvents[] | select(.ph == "C" and .name == $name) | "\(.ts / 1000)=\(.args.value)"]
		| join(" ")'
}

# timed VERSION [ARGS]: as `trace`, with times in microseconds.
timed() {
	sed -E 's/^-?[1-9][0-9]*/&000/' | trace "$@"
}

# agrees TRACE: what the timeline holds is what the expect file counts.
agrees() {
	local expect=${1%.mlpd.gz}.expect.json status=0
	mlpd-to-chrome -q --idle --wrappers -o "${1##*/}.json" "$1" 2>/dev/null || status=$?
	jq -r --slurpfile expect "$expect" --argjson status "$status" "$WALK"'
		$expect[0] as $x | [walk_tracks] as $all
		| ($all | map(select(.cat == "event" or .cat == "gc").name)) as $events
		| def count(f): map(select(f)) | length;
		def named(start): $events | count(startswith(start));
		def agree(what; wanted; got):
			wanted as $w | select($w != null) | got | select(. != $w) | "\(what): \(.), not \($w)";
		($all | map(select(.cat == "call").name) | group_by(.) | map({(.[0]): length}) | add) as $calls
		| agree("status"; if $x.truncated then 3 else 0 end; $status),
		agree("calls"; $x.calls.total; [$calls[]?] | add // 0),
		($x.calls.methods // {} | to_entries[] | agree(.key; .value; $calls[.key])),
		agree("throws"; $x.exceptions.throws; named("throw")),
		agree("waits"; $x.monitors.contentions; named("lock wait")),
		agree("failed waits"; $x.monitors.failures; $events | count(endswith("(gave up)"))),
		agree("minor"; $x.gc.gen0; named("GC gen 0")),
		agree("major"; $x.gc.gen1; named("GC gen 1")),
		agree("resizes"; $x.gc.resizes;
			[.traceEvents[] | select(.name == "Heap size (bytes)")] | length),
		agree("snapshots";
			$x.heapshots | values | map("heap snapshot (\(.count) objects, \(.bytes) bytes)");
			$events | map(select(startswith("heap")))),
		agree("working set"; $x.counters["Working Set"];
			[.traceEvents[] | select(.name == "Working Set")][-1].args.value),
		agree("samples"; $x | select(.data_version < 11).samples.total;
			$all | count(.cat == "sample"))
		' "${1##*/}.json" 2>&1 | sed "s|^|${1##*/}: |"
	rm "${1##*/}.json"
}

# bats test_tags=sweep
@test "every real trace gives sound tracks that agree with its expected counts" {
	export -f agrees
	# shellcheck disable=SC2016
	printf '%s\0' "$DATA"/*.mlpd.gz | xargs -0 -n1 -P "$(nproc)" bash -c 'agrees "$1"' - >faults
	empty "$(<faults)"
}

@test "the hot methods of sample traces last 3 : 2 : 1, each on its own thread" {
	for name in v11-sample v13-sample v17-sample; do
		mlpd-to-chrome -q --short-names "$DATA/$name.mlpd.gz" | jq -r "$WALK"'
			[walk_tracks | select(.cat == "sample" and (.name | endswith("Leaf")))]
			| group_by(.track) | map({track: .[0].track, dur: (map(.dur) | add)})
			| (map(.dur) | add) as $all | .[] | "\(.track) \(.dur * 6 / $all | round)"' >shares
		same "$(<shares)" $'alpha 3\nbeta "quoted"; back\\slash 2\nγάμμα 線程 1'
	done
}

@test "a leave closes the frames above its own, a stray one is ignored, and open frames end last" {
	timed 17 >t <<-'EOF'
		name a A
		name b B
		name c C
		1 1 thread_name "name":"Main"
		1 1 leave c
		10 1 enter a
		11 1 enter b
		13 1 enter c
		17 1 unwind b
		18 1 leave c
		25 1 alloc "vtable":"0x8","size":8
		5 2 enter b
		40 2 thread_end
		50 2 thread_start
		60 2 enter c
		60 2 leave c
		70 3 thread_name "name":"Quiet"
	EOF
	same "$(show call)" 'thread 0x2: B 5+35
Main: A 10+15
Main: A;B 11+6.001
Main: A;B;C 13+4
thread 0x2 #2: C 60+0.001'
	mlpd-to-chrome -o out t
	run -1 grep Quiet out
}

@test "--min-duration, --wrappers and --short-names" {
	timed 17 >t <<-'EOF'
		name a Space.Class:A (int)
		name b (wrapper runtime-invoke) object:glue ()
		name c C
		10 1 enter a
		11 1 enter c
		15 1 leave c
		20 1 enter b
		21 1 enter c
		26 1 leave c
		27 1 leave b
		30 1 leave a
	EOF
	same "$(show call --min-duration 5us --short-names)" \
		$'thread 0x1: Class:A 10+20\nthread 0x1: Class:A;C 21+5'
	holds "$(show call --wrappers)" 'Space.Class:A (int);(wrapper runtime-invoke) object:glue ();C 21+5'
	run -0 mlpd-to-chrome --min-duration 1s -o out t
	same "$output" 'mlpd-to-chrome: every call and sampled frame is shorter than --min-duration'
	run -2 mlpd-to-chrome --min-duration -1ms t
	holds "$output" 'must not be negative'
}

@test "samples in any order become slices, which end at a gap of over two periods or an idle sample" {
	timed 17 log:sample-real=1000 >t <<-'EOF'
		name a A
		name b B
		name c (wrapper managed-to-native) System.Threading.Thread:SleepInternal (int)
		1 1 thread_name "name":"T"
		1000 1 sample "ips":[],"frames":["0xa"]
		4000 1 sample "ips":[],"frames":["0xa","0xb"]
		2000 1 sample "ips":[],"frames":["0xa","0xb"]
		6001 1 sample "ips":[],"frames":["0xa"]
		6500 1 sample "ips":["0x9000"],"frames":["0xa","0xc"]
		7500 1 sample "ips":["0x9000"],"frames":["0xa","0xc"]
		8500 1 sample "ips":[],"frames":["0xb"]
		8700 1 thread_end
	EOF
	same "$(show sample)" $'T: A 1000+4000\nT: A;B 2000+3000\nT: A 6001+499\nT: B 8500+200'
	same "$(show sample --min-duration 3.5ms)" 'T: A 1000+4000'
	mlpd-to-chrome -q --min-duration 5ms -o out t
	run -1 grep '"T"' out
	holds "$(show sample --idle)" 'SleepInternal (int);[native] 0x9000 6500+2000'
	run -0 mlpd-to-chrome -o out t
	same "$output" 'mlpd-to-chrome: left out 2 idle samples of 7; --idle keeps them'
}

@test "the period comes from the gaps where the header has none or the kernel gave fewer ticks" {
	for time in 4000 4010 4020 8000 8010 8020 12000 12010 12020 30000; do
		echo "$time 1 sample \"ips\":[],\"frames\":[\"0xa\"]"
	done >events
	timed 11 <events >t
	same "$(show sample)" $'thread 0x1: 0xa 4000+12000\nthread 0x1: 0xa 30000+3980'
	timed 17 log:sample=1000 <events >t
	same "$(show sample)" $'thread 0x1: 0xa 4000+12000\nthread 0x1: 0xa 30000+3980'
	timed 17 log:sample <events >t
	same "$(show sample)" 'thread 0x1: 0xa 4000+36000'
	# One tick is lost, and the next is a little late.
	printf '%s 1 sample "ips":[],"frames":["0xa"]\n' 4000 8000 12000 20100 | timed 11 >t
	same "$(show sample)" 'thread 0x1: 0xa 4000+20100'
}

@test "calls and samples have a track each, and samples of no thread are instants" {
	timed 17 log:calls,sample >t <<-'EOF'
		name a A
		10 1 enter a
		15 1 sample "ips":[],"frames":["0xa"]
		20 1 leave a
	EOF
	same "$(show call) / $(show sample)" 'thread 0x1: A 10+10 / thread 0x1 (samples): A 15+10000'
	timed 10 >t <<-'EOF'
		name a A
		name b B
		20 0 sample "ips":[],"frames":["0xa","0xb"]
		10 0 sample "ips":[],"frames":["0xa"]
	EOF
	same "$(show sample)" $'Samples of unknown threads: A 10\nSamples of unknown threads: B 20'
	run -0 mlpd-to-chrome t
	holds "$output" '"name":"B","s":"t","args":{"stack":["A","B"]}'
	holds "$output" '2 samples have no thread'
}

@test "collections nest though they come late from other threads, overlap pauses or lose an end" {
	timed 17 >t <<-'EOF'
		10 1 gc_phase "phase":"stopping","generation":1
		11 1 gc_phase "phase":"start","generation":1
		12 1 gc_phase "phase":"restarted","generation":1
		30 1 gc_phase "phase":"stopping","generation":1
		31 1 gc_phase "phase":"end","generation":1
		32 1 gc_phase "phase":"restarted","generation":1
		20 2 gc_phase "phase":"stopping","generation":0
		21 2 gc_phase "phase":"start","generation":0
		22 2 gc_phase "phase":"end","generation":0
		23 2 gc_phase "phase":"restarted","generation":0
		40 2 gc_phase "phase":"restarted","generation":0
		50 2 gc_phase "phase":"stopping","generation":0
		60 1 gc_phase "phase":"stopping","generation":0
		65 1 heap_start
		66 1 heap_end
	EOF
	same "$(show gc)" 'GC pauses: GC pause 10+2
GC pauses: GC pause 20+3
GC pauses: GC pause 30+2
GC pauses: GC pause 50+0.001
GC pauses: GC pause 60+6
GC collections: GC gen 1 11+20
GC collections: GC gen 1;GC gen 0 21+1'
}

@test "lock waits and throws tell where they were, and a deadlock lasts to the end" {
	timed 17 >t <<-'EOF'
		name a A
		name b System.Threading.Monitor:Enter (object)
		1 1 thread_name "name":"T"
		1 1 class_load "class":"0x30","name":"Oops"
		1 1 vtable_load "vtable":"0x20","class":"0x30"
		10 1 monitor "phase":"contention","object":"0x8","frames":["0xa","0xb"]
		14 1 monitor "phase":"failed","object":"0x8"
		20 1 alloc "vtable":"0x20","object":"0x80","size":24
		21 1 throw "object":"0x80","frames":["0xa"]
		22 1 throw "object":"0x88"
		30 1 monitor "phase":"contention","object":"0x8"
		90 2 sync "kind":"periodic"
	EOF
	same "$(show event)" 'T (events): lock wait in A (gave up) 10+4
T (events): throw Oops in A 21
T (events): throw 22
T (events): lock wait (still waiting) 30+60'
}

@test "counters add up in time order, and allocations and CPU time become rates" {
	timed 17 >t <<-'EOF'
		1 0 counter_info "counters":[{"index":1,"section":"system","name":"User Time","kind":"long"},{"index":2,"section":"system","name":"Working Set","kind":"long"},{"index":3,"section":"jit","name":"Regvars","kind":"int"},{"index":4,"section":"performance","category":"Shop","name":"Carts","kind":"long"}]
		100000 0 counter_values "values":[{"index":1,"kind":"long","raw":10},{"index":2,"kind":"long","raw":100},{"index":3,"kind":"int","raw":7},{"index":4,"kind":"long","raw":5}]
		900000 0 counter_values "values":[{"index":1,"kind":"long","raw":1000000},{"index":2,"kind":"long","raw":-30},{"index":4,"kind":"long","raw":6}]
		500000 1 counter_values "values":[{"index":1,"kind":"long","raw":4000000},{"index":2,"kind":"long","raw":50}]
		1100 1 alloc "vtable":"0x8","size":100
		2100 1 alloc "vtable":"0x8","size":8
		7000 1 alloc "vtable":"0x8","size":16
		1900 2 alloc "vtable":"0x8","size":24
		9000 2 gc_resize "size":8192
		3000 1 gc_resize "size":4096
	EOF
	same "$(counter 'Working Set')" '100=100 500=150 900=120'
	same "$(counter 'Shop: Carts')" '100=5 900=6'
	same "$(counter 'CPU, user (%)')" '100=100 500=25'
	same "$(counter 'Heap size (bytes)')" '3=4096 9=8192'
	same "$(counter 'Allocation rate (bytes/s)')" '1=124000 2=8000 3=0 7=16000 8=0'
	same "$(counter Regvars)/$(counter Regvars --all-counters)" '/100=7'
}

@test "events before time zero move all times on, and an instant tells by how much" {
	timed 17 >t <<-'EOF'
		-300 1 image_load "image":"0x8","name":"C:\\app\\Shop.exe"
		20 1 enter a
		30 1 leave a
	EOF
	same "$(show runtime)" $'Runtime: load Shop.exe 700\nRuntime: time zero 1000'
	same "$(show call)" 'thread 0x1: 0xa 1020+10'
}

@test "a window shows nothing from outside it, though it keeps names from there" {
	local trace=$DATA/v17-calls.mlpd.gz
	mlpd-to-chrome -q --from 200ms --to 310ms "$trace" >direct
	mlpd-filter -q --from 200ms --to 310ms "$trace" | mlpd-to-chrome -q | cmp - direct
	same "$(jq -c "$WALK"'[walk_tracks | .ts, .ts + .dur] | [min, max] | map(round)' direct)" \
		'[200000,310000]'
	holds "$(<direct)" '"Work.Program:Main (string[])"'
	holds "$(<direct)" '"end thread γάμμα 線程"'
	run -1 grep -e 'mlpd:' -e 'thread alpha' direct
}

@test "files and joined traces are processes, from a pipe too" {
	local a=$DATA/v17-sample.mlpd.gz b=$DATA/v13-sample.mlpd.gz pid_a pid_b
	pid_a=$(mlpd-cat "$a" | jq 'select(.type == "header").pid')
	pid_b=$(mlpd-cat "$b" | jq 'select(.type == "header").pid')
	mlpd-to-chrome -q "$a" "$b" "$a" >files
	cat "$a" "$b" "$a" | mlpd-to-chrome -q | cmp - files
	same "$(jq -r '.traceEvents[] | select(.name == "process_name") | "\(.pid) \(.args.name)"' files)" \
		"$pid_a Workload.exe"$'\n'"$pid_b Workload.exe"$'\n'"3 Workload.exe (real pid $pid_a)"
	same "$(jq "$WALK"'[walk_tracks | select(.track == "alpha").tid] | unique | length' files)" 3
}

@test "any name stays one valid string" {
	timed 17 >t <<-'EOF'
		name a </script>\"\\\u001b[1m BAD
		10 1 enter a
		20 1 leave a
	EOF
	mlpd-cat -f mlpd t | sed 's/BAD/\xff\xc3!/' | mlpd-to-chrome >out
	holds "$(<out)" '"name":"</script>\"\\\u001b[1m ��!"}'
	same "$(jq "$WALK"'[walk_tracks] | length' out)" 2
}

@test "a cut trace gives a whole file and status 3, and one with nothing to show fails" {
	head -c 50000 "$DATA/v17-calls.mlpd.gz" >t
	run -3 mlpd-to-chrome -q -o out t
	same "$(jq "$WALK"'any(walk_tracks; .name == "Work.Cpu:AlphaLeaf (int)")' out)" true

	trace 17 >t </dev/null
	run -1 mlpd-to-chrome t
	holds "$output" 'mlpd-to-chrome: nothing to show: the trace holds no events; record with'
	timed 17 >t <<<$'1 1 enter a\n2 1 leave a'
	run -1 mlpd-to-chrome --min-duration 1ms t
	holds "$output" 'shorter than --min-duration'
}

@test "a long trace is sorted through a file, and a note tells how to shrink it" {
	# Three threads take turns, with 70,000 calls each, of which every tenth is long.
	awk 'BEGIN {
		print "{\"type\":\"header\",\"data_version\":17}"
		for (part = 0; part < 70; part++) for (thread = 1; thread <= 3; thread++)
			for (i = part * 1000; i < (part + 1) * 1000; i++) {
				line = "{\"type\":\"%s\",\"time\":%d,\"thread\":\"0x%d\",\"method\":\"0xa\"}\n"
				printf line, "enter", i * 10000 + thread, thread
				printf line, "leave", i * 10000 + (i % 10 ? 500 : 5000), thread
			}
	}' | mlpd-cat -o t.mlpd
	run -0 mlpd-to-chrome -o out t.mlpd
	holds "$output" '210000 slices in 28 MB can take a viewer minutes to open'
	holds "$output" '--min-duration 1us would leave 21000 of 210000 slices'
	same "$(awk -F '[:,]' '/"call"/ {
		if ($6 != tid) { tid = $6; time = -1; printf "%s ", tid }
		if ($8 <= time || $2 != (count++ % 2 ? "\"E\"" : "\"B\"")) print "bad:", $0
		time = $8
	} END { print count }' out)" '1 2 3 420000'
	same "$(mlpd-to-chrome --min-duration 1us t.mlpd | grep -c '"B"')" 21000
	TMPDIR=missing run -1 mlpd-to-chrome t.mlpd
	holds "$output" 'cannot sort the events in missing (set TMPDIR)'
}

@test "a note tells when the output has grown past what the viewers can open" {
	{
		printf 'name a %0900000d\n' 0
		printf '%s 1 enter a\n' {1..300}
	} | timed 17 >t
	run -0 mlpd-to-chrome -o /dev/null t
	same "${lines[0]}" \
		'mlpd-to-chrome: past 512 MiB of JSON, more than DevTools or speedscope can open'
	holds "$output" '300 slices in 540 MB'
	holds "$output" 'to make it smaller, use --min-duration, --from and --to'
}
