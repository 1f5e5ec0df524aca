#!/usr/bin/env bats
# The agent under load. RUNS sets how often the crowd runs.
load agent

@test "the unwinder agrees with Mono's walk over a run of the compiler" {
	"$MONO" "$(program GenSource)" 3 >source.cs
	run -0 profiled alloc,check,output=/dev/null "$(prefix)/lib/mono/4.5/mcs.exe" -t:library source.cs
	[[ $output =~ mlpd\ agent:\ check:\ ([0-9]+)\ stacks,\ ([0-9]+)\ differ,\ ([0-9]+)\ left\ to\ Mono ]]
	echo "# ${BASH_REMATCH[0]}" >&3
	local stacks=${BASH_REMATCH[1]} differ=${BASH_REMATCH[2]} left=${BASH_REMATCH[3]}
	((stacks > 50000))
	# Mono's walk itself drops frames now and then.
	within "$differ" 0 $((stacks / 10000))
	within "$left" 0 $((stacks / 100))
}

@test "the quick walk works on every kind of thread and under very large frames" {
	run -0 profiled alloc,check,output=t "$(program Kinds)" 5000
	same "$(weights alloc-count | under 'Kinds:Make;Item')" 55000
	[[ $output =~ ([0-9]+)\ differ,\ ([0-9]+)\ left\ to\ Mono ]]
	within "${BASH_REMATCH[1]}" 0 10
	within "${BASH_REMATCH[2]}" 0 50
}

@test "every kind of throw has its true stack, and only the runtime's own need Mono's walk" {
	local way
	record alloc Throwers
	same "$(weights alloc-count | under 'Throwers:Try;Throwers:Plainly;IntPtr[]')" 100
	weights throws >stacks
	for way in Plainly ByCheck ByNull ByDivision ByRuntime ByDispatch; do
		same "$way $(under "Throwers:Main;Throwers:Try;Throwers:$way" <stacks)" "$way 100"
	done
	same "$(under 'Throwers:Try;Throwers:Again' <stacks) $(under 'Throwers:Try;Throwers:InFinally' <stacks)" '200 200'
	run -0 profiled throw,check,output=t "$(program Throwers)"
	[[ $output =~ 1000\ stacks,\ 0\ differ,\ ([0-9]+)\ left ]]
	same "${BASH_REMATCH[1]}" 300
}

@test "a crowd of threads with everything on ends well, run after run" {
	local round modes=('calls,sample=2000' 'sample=2000' 'sample-real=500' 'sample=2000,timers')
	for ((round = 0; round < ${RUNS:-5}; round++)); do
		echo "run $round"
		record "legacy,alloc,jit,heapshot,zip,${modes[round % 4]}" Crowd
		same "$(weights alloc-count | of Token Stumble)" '36000 360'
		same "$(weights throws | under Crowd:Trip)" 360
	done
}

# bats test_tags=fallback
@test "a program lives through samples amid faults and aborts, and managed code has whole stacks" {
	local mode
	for mode in sample sample-real; do
		profiled $mode=20000,alloc,output=t "$(program Throwers)"
		same "$(profiled $mode=10000,output=t "$(program Aborts)" | tail -n 1)" 'done'
	done
	profiled sample=1000,output=t "$(program Finally)" 50
	(($(weights samples | under 'Finally:Main;Finally:Timed;Finally:Arithmetic') > 20))
}

@test "a sample that comes while one thread aborts another does not end the program" {
	for mode in sample sample-real; do
		record $mode=10000 Aborts
		same "$(tail -n 1 printed)" 'done'
		(($(weights samples | under Aborts:Main) > 0))
	done
}

# bats test_tags=fallback
@test "a program that ends at once does not hang on the agent's threads" {
	local round exe
	exe=$(program Empty)
	for ((round = 0; round < 8 * ${RUNS:-5}; round++)); do
		timeout -s KILL 20 "$MONO" --profile=mlpd:sample,output=t "$exe"
	done
	holds "$(events thread_name 'map(.name)')" Finalizer
}
