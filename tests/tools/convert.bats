#!/usr/bin/env bats
# mlpd-cat --data-version. tests/viewers/mprof-convert.bats gives the results to Mono's reader.
# bats file_tags=sweep
load ../helpers

# to VERSION [ARGUMENT]...
to() {
	mlpd-cat -q --data-version "$@"
}

# shown VERSION FILTER: standard input converted, stored and read back, as one line from jq.
shown() {
	to "$1" | mlpd-cat | jq -j "$2 | tostring + \" \"" | sed 's/ $//'
}

# stacks FILE WEIGHT...
stacks() {
	local weight
	for weight in "${@:2}"; do
		mlpd-stack -q --wrappers --idle --of "$weight" "$1"
	done
}

# keeps TRACE FIRST WEIGHT...: the stacks are the same in every version from FIRST on.
keeps() {
	local version
	gzip -dc "$1" >source
	stacks source "${@:3}" >wanted
	[[ -s wanted ]]
	for ((version = $2; version <= 17; version++)); do
		echo "$1 to $version"
		to "$version" source >converted
		stacks converted "${@:3}" | cmp - wanted
	done
}

@test "every version gives the same calls, allocations and throws in every other" {
	for trace in "$DATA"/v*-calls*.mlpd.gz; do
		keeps "$trace" 2 call-time alloc-bytes throws
	done
	same "$(stacks converted calls | total)" "$(jq .calls.total "${trace%.mlpd.gz}.expect.json")"
}

@test "backtraces and reused vtables keep their meaning" {
	for name in v02-alloc v11-alloc v13-alloc v17-alloc; do
		keeps "$DATA/$name.mlpd.gz" 2 alloc-count lock-wait
	done
	keeps "$DATA/v17-extras.mlpd.gz" 2 throws
}

@test "samples keep their stacks, and without frames their number" {
	for name in v06-sample v11-sample v13-sample v14-sample-early v15-sample v17-sample-32bit; do
		keeps "$DATA/$name.mlpd.gz" 6 samples
		to 4 source >converted
		same "$(stacks converted samples | total)" "$(jq .samples.total "$DATA/$name.expect.json")"
	done
}

@test "samples keep their times, scaled ones too, and their threads where there is a place" {
	times='select(.type == "header" or .type == "sample") | .time_zero // .time'
	for name in v04-sample v12-sample v17-sample; do
		mlpd-cat "$DATA/$name.mlpd.gz" | grep -E '"(header|sample)"' | sed -n 1,200p >events
		wanted=$(jq "$times" events | xargs)
		for version in 4 5 12 13 17; do
			same "$(shown "$version" "$times" <events)" "$wanted"
		done
	done
	threads='select(.type == "sample").thread'
	same "$(shown 11 "$threads" <events)" "$(jq -r "$threads" events | xargs)"
	same "$(to 10 events | shown 17 "$threads" | tr ' ' '\n' | uniq)" 0x0
}

@test "a sample by perf events gets a time and no thread" {
	printf '%s\n' '{"type":"header","data_version":11,"time_zero":900000000000}' \
		'{"type":"sample","time":0,"thread":"0x77","kind":"branches","stamp":5000,"ips":["0x10"]}' |
		mlpd-cat -o perf.mlpd
	fields='select(.type == "sample") | [.time, .thread, .kind, .stamp]'
	same "$(shown 12 "$fields" <perf.mlpd)" '[5000,"0x77","branches",5000]'
	same "$(shown 13 "$fields" <perf.mlpd)" '[5000,"0x0","branches",null]'
	holds "$(mlpd-cat --data-version 14 perf.mlpd 2>&1 >/dev/null)" 'the perf event of 1 sample'
}

@test "the header keeps what it can, and gains the rate of the samples" {
	fields='select(.type == "header") | [.data_version, .major, .pointer_size, .args]'
	same "$(shown 17 "$fields" <"$DATA/v12-sample.mlpd.gz")" '[17,3,8,"log:sample=250"]'
	same "$(shown 13 "$fields" <"$DATA/v04-sample.mlpd.gz")" '[13,1,8,"log:sample=250"]'
	same "$(shown 14 "$fields" <"$DATA/v02-alloc.mlpd.gz")" '[14,2,8,""]'
	same "$(shown 2 "$fields" <"$DATA/v17-sample-32bit.mlpd.gz")" '[2,0,4,null]'
	holds "$(shown 13 "$fields" <"$DATA/v17-sample.mlpd.gz")" sample=1000,
	echo '{"type":"header","data_version":17,"start_ms":5000,"start_ns":1000000,"time_zero":8000000}' >late
	same "$(to 15 -f jsonl late | jq .start_ms)" 5007
}

# matched VERSION: how many roots of snapshots are objects of theirs, and how many are not, by the
# rules of that version. Also fails if a root lies on the wrong side of a snapshot's start.
matched() {
	mlpd-cat | awk -v version="$1" -F'"' '
		function finish(i, object) {
			for (i = 0; filled && i < roots; i++) {
				object = version < 15 && root[i] in moved ? moved[root[i]] : root[i]
				if (object in alive) found++; else missed++
			}
			misplaced += filled && (version < 14 ? inside : roots - inside)
			roots = inside = filled = 0
			split("", moved)
			split("", alive)
		}
		$4 == "heap_start" { open = 1 }
		$4 == "heap_end" { open = 0 }
		$4 == "heap_object" { alive[$14] = filled = 1 }
		$4 == "gc_phase" && $14 == "restarted" { finish() }
		$4 == "gc_moves" { for (i = 1; i < NF; i++) if ($i == "from") moved[$(i + 2)] = $(i + 6) }
		$4 == "roots" { for (i = 1; i < NF; i++) if ($i == "object") { root[roots++] = $(i + 2); inside += open } }
		END { print found + 0, missed + 0; exit misplaced != 0 }'
}

@test "roots match the objects of their snapshot in every version" {
	for name in v03-heapshot v11-heapshot v13-heapshot v14-heapshot-early v17-heapshot; do
		trace=$DATA/$name.mlpd.gz
		wanted=$(matched "$((10#${name:1:2}))" <"$trace")
		((${wanted% *} > 1000))
		# That one was recorded without moves.
		[[ $name == v13* ]] || same "${wanted#* }" 0
		for version in 3 12 13 14 15 17; do
			echo "$name to $version"
			to "$version" "$trace" >converted
			got=$(matched "$version" <converted)
			same "$got" "$wanted"
		done
		same "$(to 2 "$trace" | mlpd-cat | grep -c '"heap_start"')" 5
	done
}

@test "roots follow two moves in a pause and moves that come after the snapshot, and go back" {
	trace 13 >old <<-'EOF'
		1 a gc_phase "phase":"stopping","generation":1
		2 a roots "roots":[{"object":"0x10","kind":"stack"},{"object":"0x20","kind":"handle"},{"object":"0x50","kind":"other"}]
		3 a gc_moves "moves":[{"from":"0x10","to":"0x30"},{"from":"0x30","to":"0x40"}]
		4 a heap_start
		5 a heap_object "object":"0x40","class":"0x7","size":16,"references":[]
		6 a heap_end
		9 b gc_phase "phase":"stopping","generation":0
		9 b gc_moves "moves":[{"from":"0x50","to":"0x60"}]
		9 b gc_phase "phase":"restarted","generation":0
		7 a gc_moves "moves":[{"from":"0x20","to":"0x10"}]
		8 a gc_phase "phase":"restarted","generation":1
	EOF
	story='select(.thread == "0xa") | select(.type | test("heap|roots|moves")) | if .roots then [.roots[].object] else .type end'
	same "$(shown 17 "$story" <old)" \
		'gc_moves heap_start gc_moves ["0x40","0x10","0x50"] heap_object heap_end'
	same "$(to 17 old | shown 12 "$story")" \
		'gc_moves gc_moves ["0x10","0x20","0x50"] heap_start heap_object heap_end'
}

@test "counters keep their values, and their units where there is a place" {
	# shellcheck disable=SC2016 # the variable is jq's
	last='[.[] | select(.type == "counter_values").values[] | select(.name)]
		| reduce .[] as $v ({}; .[$v.name] = $v.value)'
	values() { mlpd-cat --resolve | grep '"counter_values"' | jq -sc "sort_by(.time) | $last"; }
	for name in v05-counters v12-counters v17-counters; do
		wanted=$(values <"$DATA/$name.mlpd.gz")
		holds "$wanted" '"Major GC collections":'
		for version in 5 12 13 14 15 17; do
			same "$(to "$version" "$DATA/$name.mlpd.gz" | values)" "$wanted"
		done
	done
	unit='select(.type == "counter_info").counters[] | select(.name == "User Time").unit'
	same "$(shown 5 "$unit" <"$DATA/v17-counters.mlpd.gz")" time
	same "$(shown 14 "$unit" <"$DATA/v17-counters.mlpd.gz")" raw
}

@test "a vtable is the class of its time, and is loaded before its first use" {
	trace 17 >new <<-'EOF'
		5 a alloc "vtable":"0x100","size":16
		25 a alloc "vtable":"0x100","size":24
		26 a alloc "vtable":"0x900","size":32
		1 b vtable_load "vtable":"0x100","class":"0x10"
		20 b vtable_load "vtable":"0x100","domain":"0x1","class":"0x20"
	EOF
	story='select(.type | test("alloc|vtable")) | "\(.time):\(.class // .type)"'
	same "$(shown 14 "$story" <new)" '5:0x10 25:0x20 26:0x900'
	same "$(shown 16 "$story" <new)" '1:0x10 5:alloc 20:0x20 25:alloc 26:alloc'
	same "$(to 14 new | shown 15 "$story")" '5:0x10 5:alloc 25:0x20 25:alloc 26:0x900 26:alloc'
}

@test "threads that share an id stay apart" {
	trace 17 >new <<-'EOF'
		name 1 A:One
		name 2 A:Two
		1 a thread_start
		2 a thread_name "name":"first"
		3 a enter 1
		4 a thread_end
		5 a thread_start
		6 a enter 2
		7 a leave 2
		8 a thread_name "name":"second"
		9 a thread_end
		10 a thread_start
		11 a enter 1
	EOF
	wanted=$'[first];A:One 1\n[second];A:Two 1\n[thread 0xa #3];A:One 1'
	same "$(mlpd-stack --of calls --by-thread new)" "$wanted"
	same "$(to 10 new | mlpd-stack --of calls --by-thread)" "$wanted"
	same "$(to 10 new | to 11 | mlpd-stack --of calls --by-thread)" "$wanted"
	for name in v07-calls v17-calls; do
		mlpd-stack --of calls --by-thread "$DATA/$name.mlpd.gz" >wanted
		for version in 2 13; do
			to "$version" "$DATA/$name.mlpd.gz" | mlpd-stack --of calls --by-thread | cmp - wanted
		done
	done
}

@test "a thread that is renamed in the middle of a call keeps its stack" {
	trace 10 >old <<-'EOF'
		name 1 A:One
		name 2 A:Two
		1 a thread_name "name":"before"
		2 a enter 1
		3 a thread_name "name":"after"
		4 a enter 2
	EOF
	same "$(to 17 old | mlpd-stack --of calls)" $'A:One 1\nA:One;A:Two 1'
}

@test "what is lost is told by kind and count, unless -q" {
	trace 17 >new <<-'EOF'
		1 a sync "kind":"periodic"
		2 a sync "kind":"periodic"
		3 a image_unload "image":"0x1","name":"a.dll"
		4 a sample "ips":["0x10"],"frames":["0x1"]
		5 a gc_resize "size":4294967296
		6 a counter_info "counters":[{"section":"performance","category":"c","name":"n","kind":"long","index":1}]
		7 a counter_values "values":[{"index":1,"kind":"long","raw":7}]
	EOF
	run -0 --separate-stderr mlpd-cat --data-version 5 -o old new
	# shellcheck disable=SC2154 # set by `run`
	same "${stderr//mlpd-cat: new: lost in version 5: /}" '1 image_unload event
2 sync events
1 performance counter
1 performance counter reading
1 out-of-range event
the thread of 1 sample
the frames of 1 sample'
	same "$(mlpd-cat old | jq -r .type | xargs)" 'header buffer sample'
	same "$(mlpd-cat --data-version 16 -f text new 2>&1 >/dev/null)" \
		'mlpd-cat: new: lost in version 16: 1 image_unload event'
	empty "$(to 5 -o old new 2>&1)"
}

@test "events that lose their time get no buffers of their own" {
	buffers() { mlpd-cat | grep -c '"type":"buffer"'; }
	wanted=$(buffers <"$DATA/v17-heapshot.mlpd.gz")
	((wanted > 0))
	same "$(to 12 "$DATA/v17-heapshot.mlpd.gz" | buffers)" "$wanted"
}

@test "the same version changes nothing" {
	for name in v02-alloc v04-sample v14-sample-early v17-extras; do
		to "$((10#${name:1:2}))" "$DATA/$name.mlpd.gz" | cmp - <(gzip -dc "$DATA/$name.mlpd.gz")
	done
	holds "$(mlpd-cat --data-version 14 "$DATA/v14-sample-early.mlpd.gz" 2>&1 >/dev/null)" 'left as it is'
}

@test "pipes, joined traces and JSON Lines convert like files" {
	files=("$DATA"/{v03-heapshot,v14-sample-early,v17-sample-32bit,v13-alloc}.mlpd.gz)
	for version in 7 13 16; do
		for file in "${files[@]}"; do to "$version" "$file"; done >wanted
		to "$version" "${files[@]}" | cmp - wanted
		cat "${files[@]}" | to "$version" | cmp - wanted
		mlpd-cat "${files[@]}" | to "$version" | cmp - wanted
		to "$version" -f jsonl "${files[@]}" | mlpd-cat -f mlpd | cmp - wanted
	done
}

@test "a cut trace gives a sound one, one message and status 3" {
	run -3 to 9 -o whole "$DATA/v17-killed.mlpd.gz"
	same "${#lines[@]}" 1
	same "$(stacks whole calls | total)" "$(jq .calls.total "$DATA/v17-killed.expect.json")"
}

@test "wrong usage" {
	for version in 1 18 -3 +3 3x 4294967299; do
		run -2 mlpd-cat "--data-version=$version" "$DATA/v02-alloc.mlpd.gz"
		holds "$output" 'a number from 2 to 17'
	done
	run -2 to 17 --follow "$DATA/v02-alloc.mlpd.gz"
	run -2 to 17 --resolve "$DATA/v02-alloc.mlpd.gz"
}
