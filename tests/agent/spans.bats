#!/usr/bin/env bats
# Mlpd.cs and mlpd_span.h, and the states of threads, on a real Mono.
# shellcheck disable=SC2154 # `run` sets the output
load agent

# latency FILTER [OPTION]...: of t.
latency() {
	mlpd-report -q --reports=latency -f json "${@:2}" t | jq -cr ".latency | $1"
}

@test "spans follow await, Task.Run and the thread pool, with the program's own durations" {
	local endpoint
	mlpd-record -q --cpu=2000 --alloc -o t "$MONO" "$(program Spans)" serve 90 >printed
	same "$(latency '.spans | map({(.name): .count}) | add | to_entries | sort_by(.key) | map(.value)')" '[30,60,90]'
	for endpoint in Export Orders; do
		same "$(weights alloc-count --by-span --class "Made<$endpoint>" | sed 's/;.* / /' | merged)" \
			"[span] GET /${endpoint,} $([[ $endpoint == Export ]] && echo 150 || echo 300)"
		weights samples --by-span | grep "Helper<$endpoint>" >helped
		(($(under "[span] GET /${endpoint,};" <helped) * 100 > $(total helped) * 99))
	done
	same "$(weights alloc-count --by-span --class 'Made<Int32>' | cut -d';' -f1)" '[no span]'

	# A clock inside and a clock outside each span bound its duration, so they bound each rank too.
	paste <(cut -d' ' -f3 printed | sort -n) <(cut -d' ' -f4 printed | sort -n) \
		<(latency '.slowest[] | select(.name != "inner").duration_ns' -n 0 | sort -n) >ranks
	empty "$(awk 'NF < 3 || $3 < $1 * 0.999 - 1e4 || $3 > $2 * 1.001 + 1e4' ranks)"
	holds "$(report --reports=alloc)" "$(mlpd-report --reports=alloc t | grep 'Total memory')"
}

@test "without the agent, or while it is paused, spans do nothing and throw nothing" {
	same "$("$MONO" "$(program Spans)" serve 3 | wc -l)" 3
	run -0 "$MONO" --trace=E:all "$(program Spans)" many 1000
	[[ $output != *EXCEPTION*Mlpd* && $output =~ [0-9]$ ]]
	mlpd-record -q --paused -o t "$MONO" "$(program Spans)" odd
	same "$(mlpd-cat t | grep -c 'mlpd:\(begin\|end\|work\|mark\)=')" 0
}

@test "any name stays text, a span may end twice, elsewhere or never, and owns its throws and lock waits" {
	mlpd-record -q --alloc -o t "$MONO" "$(program Spans)" odd
	same "$(latency '.spans | map(.name | if length > 100 then length else . end) | sort')" \
		'[511,"","a;b 1��[2J<i>\"","calls a domain","contends","fails","handed over","never ends","nul� lone� γ😀"]'
	same "$(latency '.spans[] | select(.open > 0).name')" 'never ends'
	same "$(weights alloc-count --by-span --class 'Made<Orders>' | cut -d';' -f1)" '[no span]'
	same "$(weights alloc-count --by-span --class 'Made<Export>' | cut -d';' -f1)" '[span] calls a domain'
	holds "$(weights throws --span fails)" int:Parse
	within "$(latency '.slowest[] | select(.name == "contends") | .lock_ns / .duration_ns')" 0.5 1
	holds "$(mlpd-to-chrome -q t)" '"name":"level loaded"'
}

@test "a span that is open at a stop keeps its end, and its time is not split" {
	mlpd-record -q -o t "$MONO" "$(program Spans)" stop
	latency '.slowest[0]' | jq_true '.duration_ns > 4.9e8 and (.open | not) and .other_ns == null'
}

@test "spans work on Boehm's collector, when precompiled, and from Roslyn" {
	roslyn Spans "$ROOT/lib/span/Mlpd.cs"
	mlpd-record -q -o t "$(prefix)/bin/mono-boehm" Spans.exe many 10 >/dev/null
	same "$(latency .count)" 11
	"$MONO" --aot Spans.exe >/dev/null
	mlpd-record -q -o t "$MONO" Spans.exe many 20 >/dev/null
	same "$(latency .count)" 21
}

@test "a host's spans enclose those of C# code, and do nothing without the agent" {
	cc -Wall -Wextra -Werror -o host "$ROOT/tests/programs/host.c" -DSPANS -I"$ROOT/lib/span" \
		-I"$(prefix)/include/mono-2.0" -L"$(prefix)/lib" -Wl,-rpath,"$(prefix)/lib" -lmonosgen-2.0
	c++ -Wall -Wextra -Werror -fsyntax-only -x c++ "$ROOT/lib/span/mlpd_span.h"
	MONO_PATH=$(prefix)/lib/mono/4.5
	export MONO_PATH
	./host "$(program Spans)" odd
	mlpd-record -q --alloc -o t ./host "$(program Spans)" odd
	same "$(weights throws --by-span --stack Odd | grep Number | cut -d';' -f1,2)" '[span] host;[span] fails'
	same "$(weights alloc-count --by-span --class 'Made<Orders>' | cut -d';' -f1,2)" '[span] host;Spans:Main'
	holds "$(mlpd-to-chrome -q t)" '"name":"started"'
}

@test "the report tells work, a sleep and a collection apart in a game without spans" {
	mlpd-record -q --cpu=1000 --wall --calls=Game:Update -o t "$MONO" "$(program Hitches)"
	same "$(latency .count)" 40
	# In the order of their frames. A busy machine adds waiting to any of them.
	latency '.slowest[:3] | sort_by(.from_ns)' | jq_true '.[0].cpu_ns > 5e7 and .[0].pause_ns == 0
		and .[1].other_ns > 1e8 and .[1].cpu_ns < 2e7 and .[2].pause_ns > .[2].duration_ns / 2'
	holds "$(weights wait-time --slower-than 60ms)" 'Game:Update;Game:LoadAsset;Thread:Sleep'
}

# bats test_tags=fallback
@test "threads that share a core are ready for the time that they do not run" {
	local mode core ready all
	core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
	for mode in --wall=500 '--cpu=500 --wall=500'; do
		# shellcheck disable=SC2086 # a mode can be several words
		taskset -c "$core" mlpd-record -q $mode -o t "$MONO" "$(program Waits)"
		ready=$(weights wait-time --thread Spinner | under '[ready]')
		all=$(weights sample-time --thread Spinner --idle | total)
		within $((100 * ready / all)) 55 90
	done
}

@test "sleeps, I/O and the slim locks are waiting time, which a report gives to the method that waited" {
	local method
	mlpd-record -q --cpu --wall=200 -o t "$MONO" "$(program Waits)"
	for method in Sleep Semaphore Read ReadLock; do
		within "$(weights wait-time | grep '^\[blocked\]' | under "Waits:$method;")" 80e6 500e6
		within "$(weights sample-time | under "Waits:$method;")" 0 60e6
	done
	run -0 mlpd-report --reports=sample t
	[[ $output =~ Waiting\ in$'\n'[^$'\n']*\ Waits: ]]
}
