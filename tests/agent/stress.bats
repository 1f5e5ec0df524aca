#!/usr/bin/env bats
# The agent under load, and inside a program that embeds Mono. RUNS sets how often the crowd runs.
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

@test "a crowd of threads with everything on ends well, run after run" {
	local round modes=('calls,sample=2000' 'sample=2000' 'sample-real=500' 'sample=2000,timers')
	for ((round = 0; round < ${RUNS:-5}; round++)); do
		echo "run $round"
		record "legacy,alloc,jit,heapshot,zip,${modes[round % 4]}" Crowd
		same "$(weights alloc-count | of Token Stumble)" '36000 360'
		same "$(weights throws | under Crowd:Trip)" 360
	done
}

@test "a sample that comes while one thread aborts another does not end the program" {
	for mode in sample sample-real; do
		record $mode=10000 Aborts
		same "$(tail -n 1 printed)" 'done'
		(($(weights samples | under Aborts:Main) > 0))
	done
}

# embedded OPTION PROGRAM [ARGUMENT]...
embedded() {
	local exe
	exe=$(program "$2")
	timeout -k 5 120 mlpd-record "$1" -o t -- ./embedder "$exe" "${@:3}"
}

@test "a program that embeds Mono is recorded in every mode" {
	local prefix
	prefix=$(prefix)
	cc -o embedder "$ROOT/tests/programs/embedder.c" -I"$prefix/include/mono-2.0" \
		-L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lmonosgen-2.0
	# A relocated runtime cannot find its class library from a program that lives elsewhere.
	export MONO_PATH=$prefix/lib/mono/4.5

	embedded --cpu=1000 Calls 200
	(($(weights samples | under Calls:Fib) > 10))
	embedded --wall=200 Heap 10 0 300
	(($(weights samples | under Thread:Sleep) > 10))
	embedded --calls Calls 1
	same "$(weights calls | of Calls:Fib)" 150049
	embedded '--calls=Add:*' Calls 1
	same "$(weights calls)" $'Add:.ctor 1\nAdd:Apply 24976'
	embedded --alloc Allocs 1
	same "$(weights alloc-count | under 'Allocs:Leaf;Allocs:MakeSmall;Small ')" 6000
	embedded --alloc=1k Allocs 20
	within "$(weights alloc-count | of Small)" 105000 135000
	embedded --heapshot Heap 1000 2
	holds "$(snapshots Node)" '1000 1000'
	embedded --coverage Calls 1
	same "$(events coverage_statement 'any(.hits == 150049)')" true
}

@test "a program that ends at once does not hang on Mono's sampler thread" {
	local round exe
	exe=$(program Empty)
	for ((round = 0; round < 8 * ${RUNS:-5}; round++)); do
		timeout -s KILL 20 "$MONO" --profile=mlpd:sample,output=t "$exe"
	done
	holds "$(events thread_name 'map(.name)')" 'Profiler Sampler'
}
