#!/usr/bin/env bats
# The recorded program must behave as in a plain run, whatever it does and whatever happens to us.
# shellcheck disable=SC2016 # the variables of inner shells
load agent

SAMPLERS=(--cpu --cpu=20000 --wall=5000 '--cpu=1000 --agent timers' '--wall=1000 --agent timers')

# recorded OPTIONS PROGRAM [ARGUMENT]...: prints the program's output, and our messages to `said`.
recorded() {
	local options
	read -ra options <<<"$1"
	timeout -k 5 120 mlpd-record -o t "${options[@]}" -- "$MONO" "$(program "$2")" "${@:3}" 2>said ||
		fault "$*: status $?: $(<said)"
}

@test "a program gets every descriptor that its limit allows, however many threads it has" {
	local exe plain
	exe=$(program Descriptors)
	ulimit -n 128
	plain=$("$MONO" "$exe" crowd 300)
	same "$(recorded --cpu=1000 Descriptors crowd 300)" "$plain"
	within "$(weights samples | under 'work_for_ms')" 200 330
	same "$(recorded --wall Descriptors crowd 300)" "$plain"
	same "$(profiled sample,control=fifo,output=t "$exe" crowd 300)" "$plain"
}

# own_files_are_whole COMMAND...: it is given the arguments that make Descriptors.cs reuse numbers.
own_files_are_whole() {
	rm -f own*
	same "$("$@" "$(program Descriptors)" reuse 2>said)" '20 files took their bytes'
	same "$(cat own* | uniq -c | xargs)" '20 mine'
}

@test "a program that closes and reuses descriptors keeps its files, and is still recorded" {
	own_files_are_whole timeout 120 mlpd-record -o t "$MONO"
	within "$(weights samples | under AfterClosing)" 50 70
	own_files_are_whole profiled sample,control=fifo,output=t
	within "$(weights samples | under AfterClosing)" 50 70
	own_files_are_whole profiled 'sample,output=|gzip -1 >t'
	within "$(weights samples | under AfterClosing)" 50 70
	own_files_are_whole timeout 120 mlpd-record -o first sh -c '"$0" "$1" crowd 0 >/dev/null; "$0" "$@"' "$MONO"
	mv first.* t
	within "$(weights samples | under AfterClosing)" 50 70
	# This has a message at its end, when the number of standard error is a file's.
	own_files_are_whole profiled calls,calldepth=1,output=t
}

# bats test_tags=fallback
@test "no signal outlives exec" {
	local options
	for options in "${SAMPLERS[@]}"; do
		for _ in 1 2 3 4; do
			same "$(recorded "$options" Signals exec)" replaced
		done
	done
}

@test "no signal ends a blocking call or starts it anew, as root or not" {
	local options
	for options in "${SAMPLERS[@]}"; do
		same "$options: $(recorded "$options" Signals wait)" "$options: 0 interrupted"
	done
	same "$(recorded --wall=1000 Signals timeout)" '0 interrupted'
	within "$(weights samples | under work_await_timeout)" 280 1000
	same "$(unshare -U mlpd-record -q -o t --cpu=5000 "$MONO" "$(program Signals)" wait)" '0 interrupted'
}

@test "signals do not queue up for a thread that blocks them, and its time still counts" {
	program Signals
	ulimit -i 200
	same "$(recorded --cpu=1000 Signals mask)" unmasked
	within "$(weights samples --thread Main | total)" 950 1300
	holds "$(<said)" 'samples have no stack'
	same "$(recorded --wall=5000 Signals mask)" unmasked
}

@test "a paused recording sends no signal" {
	local mode
	for mode in --cpu=1000 --wall=1000; do
		strace -f -qq -e trace=none -o signals \
			mlpd-record -q -o t --paused "$mode" "$MONO" "$(program Signals)" deep
		empty "$(sed -n '/SIGURG\|SIGRT\|SIGPROF/p' signals)"
	done
	strace -f -qq -e trace=none -o signals mlpd-record -q -o t "$MONO" "$(program Signals)" deep
	holds "$(<signals)" SIGURG
}

@test "a program that handles SIGURG keeps it, and is told of" {
	same "$(recorded --cpu=1000 Signals handle)" '0 stray signals'
	holds "$(<said)" 'the program handles SIGURG itself'
	within "$(weights samples | of '[no stack]')" 280 400
}

@test "a program whose handler of SIGTERM calls the earlier one lives, and is still recorded" {
	local options
	for options in sample sample,coverage; do
		record $options Signals chain
		same "$(<printed)" '1 handled'
		within "$(weights samples | under work_for_ms)" 10 30
	done
}

@test "process 1 is still recorded after a SIGTERM that it is exempt from" {
	local exe
	exe=$(program Signals)
	run -0 timeout -k 5 120 unshare -rpf --kill-child "$MONO" --profile=mlpd:sample,output=t "$exe" raise
	holds "$output" survived
	(($(weights samples | total) >= 10))
}

@test "samples that cost more than their period are taken less often, and the summary says so" {
	local mode
	program Signals
	ulimit -i 200
	for mode in --wall=20000 --cpu=20000; do
		same "$(recorded $mode Signals deep)" 1000
		(($(weights samples | under Signals:Descend) > 1000))
	done
	holds "$(<said)" 'were not taken afresh'
}

@test "a recorder that is killed and not reaped does not hold the program up" {
	local exe
	exe=$(program Allocs)
	mkfifo unread
	# The recorder waits to write and the program waits for it. Its parent, sleep, reaps nothing.
	sh -c 'mlpd-record --alloc -o unread "$@" >printed & echo $! >recorder; exec sleep 120' \
		sh "$MONO" "$exe" 1000 3>&- &
	exec {reader}<unread
	head -c 100000 <&"$reader" >/dev/null
	kill -KILL "$(<recorder)"
	eventually grep -q 'Small 6000000' printed
	same "$(cut -d' ' -f3 "/proc/$(<recorder)/stat")" Z
	kill $!
}

@test "an output that takes nothing holds the program up only for a while, and the loss is told" {
	local exe
	exe=$(program Allocs)
	# shellcheck disable=SC2094 # the reader waits for what the program prints there
	mlpd-record --alloc -o - "$MONO" "$exe" 1000 2>said | { eventually grep -q 'Small 6000000' said && cat >t; }
	holds "$(<said)" 'events were dropped, as the output fell behind'
}

@test "memory stays flat under a churn of threads and of dynamic methods" {
	local exe idle
	exe=$(program Churn)
	# Mono itself keeps part of each dynamic method under any profiler, even one that does nothing.
	echo 'void *mono_profiler_create(void *); void mono_profiler_init_idle(void) { mono_profiler_create(0); }' |
		cc -shared -fPIC -x c -o libmono-profiler-idle.so -
	idle=$(LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH "$MONO" --profile=idle "$exe" methods)
	within "$(recorded --cpu Churn methods)" -1000 $((idle + 50))
	holds "$(<said)" 'Mono keeps some memory of each while any profiler is loaded'
	within "$(recorded --cpu Churn threads)" -1000 $(($("$MONO" "$exe" threads) + 200))
}

@test "thousands of threads at once lose no event" {
	run -137 timeout 120 mlpd-record --alloc --cpu -o t "$MONO" "$(program Throng)" 8500
	same "$(weights alloc-count | of Badge)" 8500
}

@test "mono --aot compiles as if we were not there" {
	local mode
	cp "$(program Calls)" .
	"$MONO" --aot=asmonly,outfile=plain.s Calls.exe >/dev/null
	for mode in --cpu --calls --alloc --native --coverage; do
		mlpd-record $mode -o t "$MONO" --aot=asmonly,outfile=recorded.s Calls.exe >/dev/null 2>said
		holds "$(<said)" 'Mono only compiled'
		# Each image has an id of its own, which is written as bytes.
		diff <(grep -v '\.byte' plain.s) <(grep -v '\.byte' recorded.s)
		same "$(wc -l <recorded.s)" "$(wc -l <plain.s)"
	done
	mlpd-record -q --calls -o t sh -c '"$0" --aot=asmonly Calls.exe && "$0" Calls.exe 1 1 --aot' "$MONO"
	same "$(weights calls | of Calls:Fib)" 150049
}

@test "dlerror is left alone in the command and in its children" {
	cc -o lookups "$ROOT/tests/programs/lookups.c" -D_GNU_SOURCE
	holds "$(./lookups)" second_absent
	same "$(mlpd-record -q --native -o t ./lookups)" "$(./lookups)"
	same "$(mlpd-record -q --native -o t sh -c './lookups; :')" "$(./lookups)"
	same "$(mlpd-record -q --native -o t sh -c 'MONO_ENV_OPTIONS=--debug ./lookups; :')" "$(./lookups)"
}
