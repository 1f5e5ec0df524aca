#!/usr/bin/env bats
# Threads and short cuts change nothing but the speed. TRACES may name another folder.
load ../helpers

# alike FILE COMMAND...: output, messages and status are those of one job. The last run has a pipe.
alike() {
	local jobs status
	for jobs in 1 2 16; do
		status=0
		if ((jobs < 16)); then
			"${@:2}" --jobs $jobs <"$1" >out.$jobs 2>errors.$jobs || status=$?
		else
			"${@:2}" --jobs $jobs < <(cat "$1") >out.$jobs 2>errors.$jobs || status=$?
		fi
		echo "$status" >>errors.$jobs
		same "$(<errors.$jobs)" "$(<errors.1)"
		cmp out.$jobs out.1
	done
	[[ $status == [03] && -s out.1 ]] || same "$*: $(<errors.1)" 'a result'
}

all_alike() {
	alike "$1" mlpd-cat -f mlpd
	alike "$1" mlpd-filter --from 10ms --type call,alloc
	alike "$1" mlpd-stack --of call-time
	alike "$1" mlpd-to-pprof --of alloc-bytes
	alike "$1" mlpd-report
}

# spoil FILE: overwrites a few bytes in each of nine places.
spoil() {
	local i size
	size=$(stat -c %s "$1")
	for i in {1..9}; do
		printf '\377%.0s' {1..12} | dd of="$1" bs=1 seek=$((size * i / 10)) conv=notrunc status=none
	done
}

@test "any number of jobs gives the same for all traces" {
	for trace in "$TRACES"/*.mlpd.gz; do
		# A gzip stream that is cut would hide the traces after it.
		if gzip -t "$trace" 2>/dev/null; then cat "$trace"; else alike "$trace" mlpd-cat; fi
	done >all
	all_alike all
	alike "$DATA/v17-heapshot.mlpd.gz" mlpd-heap
	alike "$DATA/v17-calls.mlpd.gz" mlpd-to-chrome
	alike "$DATA/v17-calls.mlpd.gz" mlpd-cat -f text
}

# bats test_tags=threads
@test "any number of jobs gives the same for damaged traces" {
	for trace in "$TRACES"/v1[37]-*.mlpd.gz; do
		gzip -dc "$trace" >one 2>/dev/null || continue
		spoil one
		cat one
	done >all
	all_alike all
	holds "$(<errors.1)" 'damaged in'
	gzip -1 all
	truncate -s -1000 all.gz
	alike all.gz mlpd-report
	spoil all.gz
	alike all.gz mlpd-cat
	same "$(tail -1 errors.1)" 3
}

# bats test_tags=threads
@test "bad gzip data ends the input at the last good byte, with either inflater" {
	cat "$DATA/v17-calls.mlpd.gz" >bad.gz
	printf '\377%.0s' {1..12} | dd of=bad.gz bs=1 seek=42400 conv=notrunc status=none
	alike bad.gz mlpd-cat
	holds "$(<errors.1)" 'byte 129223: damaged gzip data'
}

@test "calls add up the same as steps and, from JSON Lines, one by one" {
	for trace in "$DATA"/v{04-calls,17-calls-32bit}.mlpd.gz; do
		mlpd-cat "$trace" >lines
		for command in 'mlpd-stack --of call-time --by-thread' 'mlpd-stack --of alloc-bytes' \
			'mlpd-report -f json --reports=call,stats' 'mlpd-report -f json --traces --reports=call'; do
			$command -q "$trace" >wanted
			[[ -s wanted ]]
			$command -q lines | cmp - wanted
		done
	done
}

@test "a stack is split where its thread's id changes hands, though that is told only later" {
	trace 17 >lines <<-EOF
		name 1 Work
		10 a thread_name "name":"first"
		20 a enter 1
		30 a leave 1
		60 a enter 1
		65 a leave 1
		40 a thread_end
		50 a thread_start
		55 a thread_name "name":"second"
	EOF
	same "$(mlpd-stack --by-thread --of call-time lines)" $'[first];Work 10\n[second];Work 5'
}

@test "threads that are too many for one reading are still told apart" {
	awk 'BEGIN {
		print "name 1 Work"
		for (i = 1; i <= 5000; i++)
			printf "%d %x thread_name \"name\":\"T%d\"\n%d %x enter 1\n", i, i, i % 2, i, i
	}' >events
	# The tests' shell is slow at loops.
	bash -c "$(declare -f trace); shopt -s extglob; trace 17" <events >lines
	same "$(mlpd-stack --by-thread --of calls lines)" $'[T0];Work 2500\n[T1];Work 2500'
}

@test "--jobs takes a positive number" {
	for jobs in 0 -1 two 2x; do
		run -2 mlpd-stack --jobs "$jobs" "$DATA/v17-calls.mlpd.gz"
		holds "$output" "--jobs takes a number of threads, 1 or more, not '$jobs'"
	done
}

@test "the reader's threads give the same batches and errors" {
	"$UNITS/jobs" damage
}

# bats test_tags=threads
@test "the threads hand on what a stalled pipe has given, and let the reader rewind and close" {
	"$UNITS/jobs" stalled_pipe
}

# bats test_tags=threads
@test "if no thread can be started, the work is done without" {
	"$UNITS/jobs" no_threads
}

# bats test_tags=threads
@test "the pool hands tasks back in order" {
	"$UNITS/jobs" pool_order
}

# bats test_tags=threads
@test "steps are the events that they stand for" {
	"$UNITS/jobs" steps
}

@test "the portable and the faster builds of the decoder read numbers of every length, cut anywhere" {
	"$UNITS/bulk" levels
}

@test "every build of the decoder adds up a long run of the largest short calls" {
	"$UNITS/bulk" long-runs
}
