#!/usr/bin/env bats
# Spans and waiting time in the tools that read traces. tests/agent/spans.bats records them.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

MS=1000000

# note MILLISECONDS THREAD KIND [VALUES]: an annotation of spans, for `trace`, whose time zero is 1 ms.
note() {
	printf '%d %s symbol "address":"0x0","size":0,"name":"mlpd:%s=%x%s"\n' $(($1 * MS)) "$2" "$3" $((($1 + 1) * MS)) "${*:4}"
}

# sample MILLISECONDS THREAD METHOD...
sample() {
	local frames
	printf -v frames '"0x%s",' "${@:3}"
	echo "$(($1 * MS)) $2 sample \"ips\":[],\"frames\":[${frames%,}]"
}

# Request 1 is slow: it works on two threads, with a query, a lock wait, a pause and a sleep.
# Requests 3 and 4 are fast, and "job" never ends. Thread 2's events come first in the file.
service() {
	trace 17 mlpd:sample=1000,sample-wait=100,gc,monitor <<-EOF
		name a App:Helper ()
		name b App:Query ()
		name c App:Sleep ()
		name 5 [blocked]
		name 6 [ready]
		0 1 thread_name "name":"Main"
		0 2 thread_name "name":"Pool"
		$(note 20 2 work ,1)
		$(note 21 2 begin ,2,1 query)
		$(sample 22 2 b)
		$(note 23 2 end ,2)
		$(sample 24 2 a)
		$((30 * MS)) 2 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		$((50 * MS)) 2 monitor "phase":"acquired","object":"0x8"
		$(sample 60 2 5 c)
		$(sample 70 2 6 a)
		$(note 110 2 end ,1)
		$(sample 111 2 a)
		$(note 10 1 begin ,1,0 'GET /a')
		$(sample 11 1 a)
		$(note 12 1 work ,0)
		$(sample 13 1 a)
		$((45 * MS)) 1 gc_phase "phase":"stopping","generation":0
		$((55 * MS)) 1 gc_phase "phase":"restarted","generation":0
		$(note 100 1 begin ,3,0 'GET /a')
		$(sample 101 1 a)
		$(note 104 1 end ,3)
		$(note 120 1 begin ,4,0 'GET /a')
		$(sample 121 1 a)
		$(note 126 1 end ,4)
		$(note 130 1 mark ' loaded')
		$(note 140 1 begin ,5,0 job)
		$(sample 150 1 b)
		$((160 * MS)) 2 thread_end
	EOF
}

# latency FILTER OPTION...
latency() {
	mlpd-report -q --reports=latency -f json "${@:2}" | jq -c ".latency | $1"
}

@test "each sample is under the spans that its thread works for, until they end" {
	service >t
	same "$(stack --by-span)" '[no span];App:Helper () 2
[span] GET /a;App:Helper () 4
[span] GET /a;[span] query;App:Query () 1
[span] job;App:Query () 1'
	same "$(stack --by-span --by-thread --thread Pool --span query --of samples)" '[Pool];[span] query;App:Query () 1'
}

@test "the report has percentiles by name, and splits the time of the slowest spans" {
	service >t
	same "$(latency '.spans | map([.name, .count, .open, .p50_ns, .max_ns])' t)" \
		'[["GET /a",3,0,6000000,100000000],["job",1,1,20000000,20000000],["query",1,0,2000000,2000000]]'
	same "$(latency '.slowest[0] | [.cpu_ns, .pause_ns, .lock_ns, .other_ns] | map(. / 1e6)' t)" '[3,10,15,72]'
	same "$(latency '.spans[0].histogram | map(.count)' t)" '[1,1,0,0,1]'
	run -0 mlpd-report t
	holds "$output" "waiting    --span 'GET /a' --began-at 0.010000000"
	holds "$output" 'job (1 open)'
	same "$(stack --span 'GET /a' --began-at 0.010000000 --of samples | total)" 3
	holds "$(mlpd-report --reports=summary t)" 'Spans: 5, the slowest 100.0 ms in GET /a'
}

@test "a part of the time that the selection hides is unknown, and a span counts where it began" {
	service >t
	same "$(latency '[.count, .slowest[0].duration_ns, .slowest[0].cpu_ns]' --to 15ms t)" '[1,100000000,null]'
	same "$(mlpd-filter --to 15ms t | latency '[.count, .slowest[0].duration_ns, .slowest[0].cpu_ns]')" \
		'[1,100000000,null]'
	same "$(latency '.spans | map(.name)' --from 135ms t)" '["job"]'
	same "$(latency '.slowest[0] | [.cpu_ns, .pause_ns]' --not-type sample t)" '[null,10000000]'
}

@test "a selection of spans and its complement add up, and a filtered trace means the same" {
	local weight selection
	service >t
	for selection in 'query' 'GET*' 'GET* --slower-than 50ms' 'GET* --faster-than 5ms' job; do
		read -ra words <<<"$selection"
		mlpd-filter --span "${words[@]}" -o in t
		mlpd-filter --not-span "${words[@]}" -o out t
		for weight in samples wait-time lock-wait; do
			same "$(mlpd-stack -q --of $weight in out)" "$(stack --of $weight)"
		done
		same "$(latency .spans in)" "$(latency .spans --span "${words[@]}" t)"
	done
	same "$(latency '.spans[0].max_ns' --span job t)" 20000000
	same "$(stack --by-span --not-span query --of samples)" "$(stack --by-span | grep -v query)"
}

@test "conversion keeps the times of spans, where symbols have none" {
	service | mlpd-cat -q --data-version 11 -o t
	same "$(latency '.spans | map(.max_ns)' t)" '[100000000,20000000,2000000]'
}

@test "beside CPU samples, those of waiting are idle, and have a weight of their own" {
	service >t
	same "$(stack | total)" 8
	same "$(stack --of wait-time)" $'[blocked];App:Sleep () 10000000\n[ready];App:Helper () 10000000'
	same "$(stack --of sample-time --idle | total)" 28000000
	same "$(stack --span 'GET /a' --slower-than 50ms)" \
		$'App:Helper () 12000000\nApp:Query () 1000000\nApp:Sleep () 10000000'
	mlpd-report --reports=sample -f json t |
		jq_true '.sample | [.blocked, .ready, .counted, (.waits | map(.wait_ns))] == [1, 1, 8, [1e7, 1e7]]'
	run -1 mlpd-stack --of wait-time "$DATA/agent/lines.mlpd.gz"
	holds "$output" 'does not tell how long threads waited; record with mlpd-record --cpu --wall'
}

@test "--diff-faster compares the slow spans with as many of the others, from a pipe too" {
	service >t
	same "$(service | mlpd-stack -q --span 'GET /a' --slower-than 50ms --diff-faster)" \
		$'App:Helper () 1000000 12000000\nApp:Query () 0 1000000\nApp:Sleep () 0 10000000'
	run -2 mlpd-stack --diff-faster t
}

@test "a method's outermost calls are spans, in every version" {
	check() {
		same "$(latency '.spans | map([.name, .count])' --span Calls.Middle --span Fib "$trace" | jq -c sort)" \
			'[["Work.Calls:Fib (int)",1],["Work.Calls:Middle ()",300]]'
		same "$(mlpd-stack -q --of calls --short-names --span Middle "$trace" | leaves | jq -cS .)" \
			'{"Calls:Inner":600,"Calls:Middle":300}'
		same "$(mlpd-stack -q --of call-time --wrappers --span Middle "$trace" | total)" \
			"$(latency '.spans[0].total_ns' --span Middle "$trace")"
	}
	each 'v0[48]-calls' check
	each 'v1[137]-calls' check
	same "$(latency .count --span Middle "$DATA/v02-calls.mlpd.gz")" 300
}

# Three frames of 10, 50 and 10 ms, with 5 ms between them.
game() {
	local start
	{
		printf 'name a Game:Main ()\nname b Game:Update ()\n0 1 enter a\n'
		for start in 5:15 20:70 75:85; do
			echo "$((${start%:*} * MS)) 1 enter b"
			echo "$((${start#*:} * MS)) 1 leave b"
		done
		echo "$((90 * MS)) 1 leave a"
	} | trace 17
}

@test "the time of calls is split at the edges of spans, and a call that a window cuts is no span" {
	game >t
	same "$(stack --span Update --slower-than 20ms)" 'Game:Main ();Game:Update () 50000000'
	same "$(stack --not-span Update --slower-than 20ms)" $'Game:Main () 20000000\nGame:Main ();Game:Update () 20000000'
	same "$(stack --by-span --span Update --short-names)" '[span] Game:Update;Game:Main;Game:Update 70000000'
	same "$(latency '.spans[0] | [.count, .max_ns]' --span Update --from 30ms t)" '[1,10000000]'
	same "$(latency '.spans | map(.name)' t)" '["Game:Main ()"]'
	holds "$(mlpd-report --reports=latency --span Update t)" 'CPU and Waiting need all samples'
	mlpd-report -f json t | jq_true 'has("latency") | not'
}

@test "limits on latency are absolute or over a base, for a span or a method" {
	service >t
	run -4 mlpd-report --fail-above 'latency-p99:GET /a=16ms' --fail-above 'latency-p50:GET /a=16ms' t
	holds "$output" 'FAIL latency-p99:GET /a=16ms: 100.000000 ms'
	holds "$output" 'ok latency-p50:GET /a=16ms: 6.000000 ms'
	mlpd-report -o base.json --to 15ms t
	run -0 mlpd-report --diff base.json --fail-above 'latency-max:GET*=+1%' t
	holds "$output" 'Changes in latency-p50'
	run -1 mlpd-report --fail-above latency-max:GET=1s t
	holds "$output" "no span matches 'GET'"
	game >g
	run -4 mlpd-report --csharp --fail-above latency-p90:Update=16ms g
	run -0 mlpd-report --diff g --fail-above latency-max:Game.Update=+0 g
}

@test "a selection without spans says why" {
	service >t
	run -1 mlpd-stack --span 'GET /b' t
	holds "$output" "no span matches 'GET /b'; the nearest names are 'GET /a'"
	run -1 mlpd-stack --span 'GET /a' --slower-than 1s t
	holds "$output" 'the slowest of the 3 took 100.000 ms'
	run -1 mlpd-stack --span AlphaLeaf "$DATA/v17-sample.mlpd.gz"
	holds "$output" "no calls of 'AlphaLeaf'; record with Mlpd.Span"
	run -1 mlpd-stack --by-span "$DATA/v17-sample.mlpd.gz"
	run -1 mlpd-report --reports=latency "$DATA/v17-sample.mlpd.gz"
	holds "$output" 'the trace has no spans'
	run -2 mlpd-heap --span x t
	run -2 mlpd-filter --slower-than 2s --faster-than 1s t
}

@test "the timeline puts spans that overlap on tracks of their own, ahead of the threads" {
	service | mlpd-to-chrome -q >timeline
	same "$(jq -c '[.traceEvents[] | select(.cat == "span" and .ph != "E") | [.name, .tid, .ts / 1000]]' timeline |
		jq -c '.[] |= (if .[0] == "loaded" then del(.[1]) else . end) | sort_by(last)')" \
		'[["GET /a",1,10],["query",1,21],["GET /a",2,100],["GET /a",1,120],["loaded",130],["job (open)",1,140]]'
}

@test "spans that never end, however many, nest only so deep" {
	{
		echo 'name a Run'
		seq 20000 | awk '{ printf "%d 1 symbol \"address\":\"0x0\",\"size\":0,\"name\":\"mlpd:begin=%x,%x,%x s\"\n", $1, 1000000 + $1, $1, $1 - 1 }'
		echo '30000 1 sample "ips":[],"frames":["0xa"]'
	} | trace 17 >t
	same "$(stack --by-span | tr ';' '\n' | wc -l)" 65
	same "$(latency '.spans[0].open' t)" 20000
	mlpd-to-chrome -q t | jq_true '[.traceEvents[] | select(.cat == "span" and .ph != "E")] | length == 20000'
}

@test "a span does not nest in one that has ended, and a call around spans comes before them" {
	trace 17 >t <<-EOF
		name a Game:Update ()
		$(note 1 1 begin ,1,0 startup)
		$(note 2 2 end ,1)
		$((3 * MS)) 1 enter a
		$(note 4 1 begin ,2,1 request)
		$(sample 5 1 a)
		$(note 6 1 end ,2)
		$((7 * MS)) 1 leave a
	EOF
	same "$(stack --by-span --not-span startup)" '[span] request;Game:Update () 1'
	same "$(stack --by-span --span Update)" '[span] Game:Update ();[span] request;Game:Update () 1'
}

@test "what a filter or a stop has hidden does not count as waiting" {
	local selection
	service >t
	for selection in '--thread Main' '--stack Helper' '--not-span query'; do
		read -ra words <<<"$selection"
		same "$(latency '.slowest[0] | [.duration_ns, .other_ns]' "${words[@]}" t)" '[100000000,null]'
		same "$(mlpd-filter "${words[@]}" t | latency .)" "$(latency . "${words[@]}" t)"
	done
	note 50 1 toggle | trace 17 | sed 1d >>t
	same "$(latency '.slowest | map(.other_ns)[:2]' t)" '[null,19000000]'
}

@test "threads that run at once do not hide a span's waiting" {
	{
		echo 'name a Run'
		note 0 1 begin ,1,0 wide
		note 0 2 work ,1
		for time in {1..10}; do
			sample "$time" 1 a && sample "$time" 2 a
		done
		note 25 1 end ,1
	} | trace 17 mlpd:sample=1000 >t
	same "$(latency '.slowest[0] | [.cpu_ns, .other_ns]' t)" '[20000000,15000000]'
	holds "$(mlpd-report --reports=latency t)" 'waiting    --span wide'
}

@test "--diff-faster counts the outermost spans in the window" {
	service >t
	run -0 mlpd-stack --slower-than 50ms --diff-faster --to 110ms t
	holds "$output" 'comparing 1 slow spans with 1 faster ones'
	run -1 mlpd-stack --span 'GET /a' --slower-than 1ms --diff-faster t
	holds "$output" 'none of the 3 is that fast'
}
