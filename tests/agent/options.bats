#!/usr/bin/env bats
# The agent's options: which events, where they go, and the commands of control=FIFO.
load agent
load steps

# Which of the optional kinds of event t holds.
kinds() {
	mlpd-cat t | cut -d'"' -f4 | sort -u |
		sed -En '/^(alloc|counter_values|enter|finalize_start|gc_moves|gc_phase|handle_create|helper|monitor|roots|sample|throw)$/p' |
		xargs
}

# nodes FILE: how many objects Heap.cs made in that trace.
nodes() {
	mlpd-stack --of alloc-count "$1" | of Node
}

@test "each group of events has its option and its no form" {
	local options wanted
	while read -r options wanted; do
		record "$options" Crowd 1 6
		same "$options: $(kinds)" "$options: $wanted"
	done <<-'EOF'
		noalloc counter_values throw
		nodefaults
		nodefaults,exception,monitor,gchandle handle_create monitor throw
		nodefaults,throw throw
		nodefaults,gc,gcalloc,jit alloc gc_phase helper
		nodefaults,gcmove,finalization,counter counter_values finalize_start gc_moves
		nodefaults,gcroot,counters counter_values roots
		nodefaults,alloc alloc gc_moves gc_phase
		legacy counter_values finalize_start gc_moves gc_phase handle_create monitor roots throw
		nocalls,calls,sample,nosample,legacy,noexception,nocounter,nogcroot,nogcmove finalize_start gc_phase handle_create monitor
	EOF
}

@test "a wrong option gets a message, and the others still hold" {
	run -0 profiled bogus,port=1,report,maxsamples=9,sample=0,zip=1,maxframes=x,heapshot=1s,alloc,output=t \
		"$(program Heap)" 100 0
	local option
	for option in bogus port report maxsamples sample zip maxframes heapshot; do
		same "$(grep -c "^mlpd agent: .*\\b$option\\b.* \\(is\\|takes\\) " <<<"$output")" 1
	done
	holds "$output" 'opens no socket'
	holds "$output" 'Node 100 4000'
	same "$(nodes t)" 100
}

@test "help lists the options" {
	run -0 profiled help "$(program Heap)" 1 0
	local option
	for option in sample calls alloc heapshot output control maxframes; do
		holds "$output" "$option"
	done
}

@test "the trace goes to output.mlpd, a named file, a command or standard output" {
	local heap
	heap=$(program Heap)
	profiled alloc "$heap" 101 0
	same "$(nodes output.mlpd)" 101
	profiled 'alloc,output=a-%p-%t.mlpd' "$heap" 102 0
	same "$(nodes a-*.mlpd)" 102
	[[ $(echo a-*) =~ ^a-$(mlpd-cat a-* | jq 'select(.type == "header").pid')-[0-9]{8,}\.mlpd$ ]]
	profiled 'alloc,output=|cat >piped' "$heap" 103 0
	same "$(nodes piped)" 103
	profiled 'alloc,output=|gzip -1 >piped.gz' "$heap" 105 0
	same "$(nodes piped.gz)" 105
	profiled alloc,output=- "$(program Steps)" </dev/null >t
	(($(weights alloc-count | total) > 0))
	profiled alloc,zip,output=t "$heap" 104 0
	gzip -t <t
	same "$(nodes t)" 104
	report --reports=alloc | grep -E ' 104 +40 Node$'
}

@test "an output that cannot be written leaves the program running" {
	local path
	for path in missing/t /dev/full '|true'; do
		run -0 profiled "alloc,output=$path" "$(program Allocs)" 20
		holds "$output" 'mlpd agent: '
		holds "$output" 'Small 120000'
	done
}

# controlled OPTIONS
controlled() {
	mkfifo control
	begin timeout -k 5 120 "$MONO" --profile="mlpd:$1,heapshot=ondemand,control=control,output=t"
}

# Commands are obeyed in order, so once a snapshot is taken, those before it have been.
command_and_snapshot() {
	printf '%s\nheapshot\n' "$1" | timeout 60 tee control
	step await
}

@test "control=FIFO starts and stops recording, and takes snapshots" {
	controlled alloc,paused
	step first
	command_and_snapshot start
	step second
	command_and_snapshot stop
	step third
	finish
	same "$(weights alloc-count | of First Second Third)" '0 100 0'
	same "$(snapshots First), $(snapshots Second)" '100 100, 0 100'
}

@test "no socket is opened" {
	controlled legacy,alloc,sample
	local pid
	has_pid() {
		pid=$(mlpd-cat t | jq 'select(.type == "header").pid') && [[ $pid ]]
	}
	eventually has_pid
	# What the test itself was started with does not count.
	comm -23 <(find "/proc/$pid/task/"*/fd -type l -printf '%l\n' | sort -u) \
		<(find /proc/self/fd -type l -printf '%l\n' | sort -u) >opened
	finish
	holds "$(<opened)" /control
	empty "$(sed -n /^socket:/p opened)"
}
