#!/usr/bin/env bats
# mlpd-to-pprof, as `go tool pprof` and speedscope see it.
load helpers
load ../heap

export TZ=UTC

# pprof ARGUMENT...: fails if it has anything to complain about.
pprof() {
	if ! go tool pprof "$@" 2>complaints || [[ -s complaints ]]; then
		fault "pprof $*: $(<complaints)"
	fi
}

# flat ARGUMENT...: the flat column of -top, as a JSON object. No unit is scaled.
flat() {
	local unit=B
	[[ $(pprof -top "$@") != *Type:\ @(wall|delay)* ]] || unit=ns
	pprof -top -nodefraction=0 -unit=$unit "$@" | jq -RnS '[inputs |
		capture("^ *(?<value>-?[0-9]+)[a-zA-Z]* +\\S+% +\\S+% +\\S+ +\\S+%  (?<key>.*)") |
		.value |= tonumber | select(.value != 0)] | from_entries'
}

# field NAME FILE: one line of the head of -raw.
field() {
	pprof -raw "$2" | sed -n "s/^$1: //p"
}

types() {
	pprof -raw "$1" | sed -n '/^Samples:/{n;p}'
}

# sampled ARGS [VERSION [OS]]: a trace with three samples, as recorded with those options.
sampled() {
	trace "${2:-17}" <<-'EOF' | jq -c --arg args "$1" --arg os "${3:-linux}" 'if .type == "header" then . + {$args, $os} else . end'
		name a Spin
		1 1 sample "ips":[],"frames":["0xa"]
		2 1 sample "ips":[],"frames":["0xa"]
		3 1 sample "ips":[],"frames":["0xa"]
	EOF
}

@test "every trace has the total of mlpd-stack, and its status" {
	for file in "$DATA"/*.mlpd.gz; do
		wanted=0
		mlpd-stack -q -o stacks "$file" || wanted=$?
		run "-$wanted" mlpd-to-pprof -q -o p "$file"
		((wanted == 1)) || same "$file $(flat p | jq add)" "$file $(total stacks)"
	done
}

@test "each weight and option gives the leaves of mlpd-stack" {
	while read -r name options; do
		read -ra options <<<"$options"
		mlpd-to-pprof -q "${options[@]}" -o p "$DATA/$name.mlpd.gz"
		# A folded line cannot hold a semicolon.
		same "$(flat p | jq -S 'with_entries(.key |= gsub(";"; ":"))')" \
			"$(mlpd-stack -q "${options[@]}" "$DATA/$name.mlpd.gz" | leaves | jq -S .)"
	done <<-'EOF'
		v04-sample
		v17-sample --idle
		v17-sample --wrappers --short-names
		v17-calls --of call-time
		v17-calls --of calls
		v02-calls --of calls --wrappers
		v17-alloc --of alloc-bytes
		v08-alloc --of alloc-count --short-names
		v17-alloc --of throws
		v17-alloc --of lock-wait
	EOF
}

@test "the known calls and allocations are there, with Box<int> apart from Box<string>" {
	mlpd-to-pprof --of calls -o p "$DATA/v17-calls.mlpd.gz"
	same "$(flat p | jq -c '[.["Work.Calls:Fib (int)", "Work.Box`1<int>:.ctor ()",
		"Work.Box`1<T_REF>:.ctor ()"]]')" '[465,30,20]'
	mlpd-to-pprof --of alloc -o p "$DATA/v17-alloc.mlpd.gz"
	boxes='[add, .["Work.Box<System.Int32>", "Work.Box<System.String>"]]'
	same "$(flat p | jq -c "$boxes")" '[5342664,720,480]'
	same "$(flat -sample_index=alloc_objects p | jq -c "$boxes")" '[2555,30,20]'
}

@test "each weight has its types, and is the one shown first" {
	while read -r weight wanted; do
		mlpd-to-pprof --of "$weight" -o p "$DATA/v17-calls.mlpd.gz"
		same "$(types p)" "$wanted"
	done <<-'EOF'
		call-time calls/count wall/nanoseconds[dflt]
		calls calls/count[dflt] wall/nanoseconds
		alloc-bytes alloc_objects/count alloc_space/bytes[dflt]
		alloc-count alloc_objects/count[dflt] alloc_space/bytes
		throws exceptions/count
		lock-wait contentions/count delay/nanoseconds[dflt]
	EOF
}

@test "live objects have the types of a heap profile, and add up to the snapshot" {
	{
		classes A B
		echo '1 1 alloc "vtable":"0xa","object":"0x100","size":16,"frames":["0x1"]'
		snapshot 5 <<<$'100 a 16\n200 b 24'
	} | trace 17 | mlpd-to-pprof --of live-bytes -o p
	same "$(types p)" 'inuse_objects/count inuse_space/bytes[dflt]'
	same "$(flat p | jq -c .)" '{"A":16,"B":24}'
}

@test "a stack runs from its leaf to its root, and the thread is no frame" {
	trace 17 <<-'EOF' | mlpd-to-pprof -q -o p
		name a Outer
		name b Inner
		0 1 thread_name "name":"Main"
		100 1 enter a
		110 1 enter b
		117 1 leave b
		120 1 leave a
	EOF
	same "$(pprof -traces -unit=ns p | sed '1,/^---/d; /^---/d' | xargs)" \
		'thread: Main 13ns Outer thread: Main 7ns Inner Outer'
}

@test "-tagfocus picks a thread or a class, and -hide charges the allocating method" {
	mlpd-to-pprof -q -o p "$DATA/v17-sample.mlpd.gz"
	same "$(flat -tagfocus 'thread=^alpha$' p | jq -c .)" '{"Work.Cpu:AlphaLeaf (int)":136}'
	same "$(flat -tagfocus 'thread=^γάμμα 線程$' p | jq -c .)" '{"Work.Cpu:GammaLeaf (int)":42}'
	mlpd-to-pprof -q -o p "$DATA/v10-sample.mlpd.gz"
	holds "$(pprof -tags p)" '(  100%): unknown thread'
	mlpd-to-pprof -q -o p "$DATA/v17-alloc.mlpd.gz"
	same "$(flat -tagfocus 'class=^Work.Small$' -hide=mlpd-class p | jq -c .)" \
		'{"Work.Allocs:MakeSmall ()":24000}'
}

@test "profiles of all versions and clocks merge into what one run over them gives" {
	sampled log:sample-real=50 >real-sample.mlpd.gz
	for kind in sample calls alloc; do
		files=("$DATA"/v*-"$kind"*.mlpd.gz)
		[[ $kind != sample ]] || files+=(real-sample.mlpd.gz)
		for file in "${files[@]}"; do
			mlpd-to-pprof -q -o "$kind.${file##*/}" "$file"
		done
		mlpd-to-pprof -q -o together "${files[@]}"
		same "$(flat "$kind".*)" "$(flat together)"
		same "$(flat together | jq add)" "$(mlpd-stack -q "${files[@]}" | total)"
	done
}

@test "-diff_base shows what changed and nothing else" {
	calls() {
		{
			printf 'name %s Same\nname %s Changed\n' "$2" "$3"
			printf '1 1 enter %s\n2 1 leave %s\n' "$2" "$2"
			for _ in $(seq "$4"); do printf '3 1 enter %s\n3 1 leave %s\n' "$3" "$3"; done
		} | trace "$1" | mlpd-to-pprof --of calls
	}
	calls 8 a b 2 >old
	calls 17 b c 7 >new
	same "$(flat -diff_base old new | jq -c .)" '{"Changed":5}'
	same "$(flat -diff_base new old | jq -c .)" '{"Changed":-5}'
}

@test "the period is the one that was asked for, or 0" {
	while read -r wanted args; do
		sampled "$args" | mlpd-to-pprof -q -o p
		same "$args $(field Period p)" "$args $wanted"
	done <<-'EOF'
		10000000 log:sample
		10000000 log:alloc,sample=cycles,zip
		1000000 log:sample=1000,output=sample=5
		500000 log:sample=cycles/2000
		4000000 log:sample=250,sample-real
		2000000 log:sample=500,callspec="M:A,sample=7",output=a\,sample=9
		0 log:sample=0
		0 log:maxsamples=10
	EOF
	same "$(types p) $(field PeriodType p)" 'samples/count cpu nanoseconds'
	mlpd-to-pprof -q -o p "$DATA/v11-sample.mlpd.gz"
	same "$(field Period p)" 0
	mlpd-to-pprof -q -o p "$DATA"/v1[37]-sample.mlpd.gz "$DATA/v02-alloc.mlpd.gz"
	same "$(field Period p)" 1000000
	mlpd-to-pprof -q -o p "$DATA"/v1[137]-sample.mlpd.gz
	same "$(field Period p)" 0
}

@test "samples stand for time only on the wall clock" {
	{
		sampled log:sample-real=1000
		sampled log:sampling-real,sample=cycles/500 13
		sampled log:sample 17 osx
	} >wall
	mlpd-to-pprof --of sample-time -o p wall
	same "$(types p) $(flat p | jq -c .)" 'samples/count wall/nanoseconds[dflt] {"Spin":39000000}'
	same "$(mlpd-stack --of sample-time wall)" 'Spin 39000000'
	for args in log:sample=1000 log:sample-real,sample ''; do
		sampled "$args" >cpu
		run -1 mlpd-to-pprof --of sample-time -o p wall cpu
		holds "$output" 'cpu: the trace does not tell what time a sample stands for'
	done
}

@test "the start is on the wall clock, and durations add up" {
	# Events at 1 s and 3 s, in a process that started that many seconds into 2021.
	run_at() {
		printf '%s 1 throw "object":"0x8"\n' 3000000000 1000000000 | trace 17 |
			jq -c --argjson s "$1" 'if .type == "header"
				then . + {start_ms: ((1609459200 + $s) * 1000), start_ns: .time_zero} else . end'
	}
	run_at 20 >late
	run_at 10 >early
	mlpd-to-pprof -q -o p late
	same "$(field Time p), $(field Duration p)" '2021-01-01 00:00:20 +0000 UTC, 3s'
	mlpd-to-pprof -q -o p late early
	same "$(field Time p), $(field Duration p)" '2021-01-01 00:00:10 +0000 UTC, 6s'
}

@test "a window gives its own start and duration, also by way of mlpd-filter" {
	file=$DATA/v13-sample.mlpd.gz
	mlpd-to-pprof -q --from 200ms --to 500ms -o p "$file"
	same "$(field Time p)" '2026-12-25 17:55:51.2 +0000 UTC'
	holds "$(pprof -top p)" 'Duration: 300ms'
	same "$(flat p | jq add)" "$(mlpd-stack -q --from 200ms --to 500ms "$file" | total)"
	mlpd-filter --from 200ms --to 500ms "$file" | mlpd-to-pprof -q | cmp - p
	mlpd-to-pprof -q --thread alpha --to 1m -o p "$DATA/v17-sample.mlpd.gz"
	holds "$(pprof -top p)" 'Duration: 2.60s, Total samples = 136'
}

@test "a cut trace gives a whole profile that says so" {
	gzip -dc "$DATA/v17-calls.mlpd.gz" >whole
	head -c -20000 whole >part
	run -3 mlpd-to-pprof -o p part
	holds "$(pprof -top p)" 'The trace was cut short or damaged'
	mlpd-to-pprof -q -o p whole
	empty "$(field Comment p)"
}

@test "hostile names stay text, and a thread may be named as a frame is" {
	trace 17 <<-'EOF' | mlpd-cat -f mlpd | sed 's/SPOIL/\xff\xc3abc/' | mlpd-to-pprof --of calls -o p
		name a </script><b> a;b \"c\" [d] 5
		name b line\nbreak \u001b[1m SPOIL
		0 1 thread_name "name":"runtime"
		0 2 thread_name "name":"]\n["
		1 1 enter a
		2 2 enter b
	EOF
	same "$(flat p | jq -r 'keys[]')" $'</script><b> a;b "c" [d] 5\nline�break �[1m ��abc'
	same "$(flat -tagfocus 'thread=^runtime$' p | jq -r 'keys[]')" '</script><b> a;b "c" [d] 5'
	holds "$(pprof -tags p)" ': ]�['
}

@test "the deepest stack and the longest name get through" {
	long=$(head -c 1000000 /dev/zero | tr '\0' x)
	frames=$(printf '"0xa",%.0s' {2..65536})
	printf 'name a Again\nname b %s\n1 1 sample "ips":[],"frames":[%s"0xb"]\n' "$long" "$frames" |
		trace 17 | mlpd-to-pprof -q -o p
	pprof -traces p >listing
	same "$(grep -c Again listing) $(grep -o 'xx*' listing | wc -L)" '65535 1000000'
}

@test "it is gzipped once, and the same from a file, a pipe and JSON" {
	file=$DATA/v11-sample.mlpd.gz
	mlpd-to-pprof -q "$file" >p
	same "$(gzip -dc p | od -An -N1 -tx1)" ' 0a'
	mlpd-to-pprof -qz -o p.pb.gz "$file"
	cmp p p.pb.gz
	gzip -dc "$file" | mlpd-to-pprof -q | cmp - p
	mlpd-cat "$file" | mlpd-to-pprof -q | cmp - p
	run -2 on_terminal "mlpd-to-pprof '$file'"
	holds "$output" 'will not write binary data to a terminal'
}

@test "speedscope reads it" {
	mlpd-to-pprof -q -o p.pb.gz "$DATA/v17-sample.mlpd.gz"
	drive speedscope p.pb.gz seen.json
	same "$(jq '.profiles[0].endValue' seen.json)" 298
	holds "$(jq -r '.shared.frames[].name' seen.json)" 'Work.Cpu:AlphaLeaf (int)'
}

@test "pprof lists a method's source with the samples of each line" {
	local named=$DATA/agent/lines.mlpd.gz
	mlpd-to-pprof -q -o p.pb.gz "$named"
	pprof -list Lines:Loops -source_path "$ROOT/tests/programs" -trim_path /src p.pb.gz >listed
	same "$(awk '/\/\/ (three|two|one)$/ { print $3 + 0, $1 }' listed)" \
		"$(mlpd-stack -q --lines --stack Loops "$named" | sed 's/.*://')"
	same "$(pprof -top p.pb.gz | grep -c Lines:Loops)" 1
}

@test "pprof gets the spans of a sample and the state of a waiting thread as labels" {
	trace 17 mlpd:sample=100,sample-wait=100 >t <<-'EOF'
		name a Run
		name 5 [blocked]
		1 1 sample "ips":[],"frames":["0xa"]
		2 1 symbol "address":"0x0","size":0,"name":"mlpd:begin=f4242,1,0 GET /a"
		3 1 sample "ips":[],"frames":["0xa"]
		4 1 symbol "address":"0x0","size":0,"name":"mlpd:begin=f4244,2,1 query"
		5 1 sample "ips":[],"frames":["0xa"]
		6 1 sample "ips":[],"frames":["0x5","0xa"]
	EOF
	mlpd-to-pprof -q -o p.pb.gz t
	same "$(flat p.pb.gz | jq -c .)" '{"Run":3}'
	same "$(flat -tagfocus 'span=GET /a' p.pb.gz | jq -c .)" '{"Run":2}'
	same "$(flat -tagfocus span=query p.pb.gz | jq -c .)" '{"Run":1}'
	mlpd-to-pprof -q --of wait-time -o p.pb.gz t
	same "$(types p.pb.gz)" 'samples/count wait/nanoseconds[dflt]'
	holds "$(pprof -tags p.pb.gz)" blocked
}
