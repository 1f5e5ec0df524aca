#!/usr/bin/env bats
# Lock waits that have no end in the trace, in every tool that pairs waits.
load ../helpers

# Threads "ab" and "ba" wait for each other from 100 and 200 ns on, and the trace ends at 1000 ns.
deadlock() {
	trace "${1:-17}" <<-'EOF'
		name a Bank:AB ()
		name b Bank:BA ()
		1 1 thread_name "name":"ab"
		1 2 thread_name "name":"ba"
		1 3 thread_name "name":"idle"
		1000 3 throw "object":"0x80"
		10 1 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		15 1 monitor "phase":"acquired","object":"0x8"
		100 1 monitor "phase":"contention","object":"0x10","frames":["0xa"]
		200 2 monitor "phase":"contention","object":"0x8","frames":["0xb"]
	EOF
}

# slices OPTION...: the lock waits in the timeline of t, each with its length in nanoseconds.
slices() {
	mlpd-to-chrome -q "$@" t | jq -r '[.traceEvents[] | select(.cat == "event" and .ph != "I")] |
		range(0; length; 2) as $i | "\(.[$i].name) \((.[$i + 1].ts - .[$i].ts) * 1000 | round)"'
}

# figures OPTION...: the total, the longest and the number of the waits of t, and who still waits.
figures() {
	mlpd-report -f json "$@" t |
		jq -c '.monitor | [.wait_ns, .max_wait_ns, .contentions, .still_waiting[].thread]'
}

@test "a wait that never ends lasts to the end of the trace in every tool" {
	for version in 8 13 17; do
		deadlock "$version" | mlpd-cat -o t -f mlpd
		same "$(figures)" '[1705,900,3,"ab","ba"]'
		same "$(mlpd-stack --of lock-wait --by-thread t 2>said)" '[ab];Bank:AB () 5
[ab];Bank:AB ();[still waiting] 900
[ba];Bank:BA ();[still waiting] 800'
		same "$(<said)" 'mlpd-stack: 2 threads are still waiting for a lock at the end of the trace'
		same "$(mlpd-to-pprof -q --of lock-wait t | zcat | grep -aoF '[still waiting]')" '[still waiting]'
		same "$(slices)" 'lock wait in Bank:AB () 5
lock wait in Bank:AB () (still waiting) 900
lock wait in Bank:BA () (still waiting) 800'
	done
}

@test "the report lists the threads that are still waiting" {
	deadlock | sed -E 's/"time":([0-9]{2,})/"time":\1000000/' >t
	holds "$(mlpd-report t)" '	Threads still waiting at the end of the trace: 2
	  0.900000 secs for lock object 0x10: [ab] Bank:AB ()
	  0.800000 secs for lock object 0x8: [ba] Bank:BA ()'
	holds "$(mlpd-report --reports=slowest t)" \
		'900.000  --from 0.100000000 --to 1.000000001  [ab] Bank:AB () (still waiting)'
	same "$(mlpd-report -f json t | jq -c '.monitor.still_waiting[1]')" \
		'{"name":"Bank:BA ()","thread":"ba","process":0,"object":"0x8","from_ns":200000000,"wait_ns":800000000}'
	same "$(mlpd-report -f json --reports=slowest t | jq -c '[.slowest.waits[].still_waiting]')" '[true,true,null]'
}

@test "a deadlock fails a limit on the longest wait, and the verdict names both threads" {
	deadlock >t
	run -4 --separate-stderr mlpd-report -q --reports=header --fail-above lock-wait-max=899ns t
	same "${stderr-}" 'mlpd-report: FAIL lock-wait-max=899ns: 0.000900 ms is above the limit of 0.000899 ms; still waiting: [ab] in Bank:AB (), [ba] in Bank:BA ()'
	mlpd-report --fail-above lock-wait-max=900ns t
}

@test "a selection keeps the time at which the trace ended" {
	for version in 3 17; do
		deadlock "$version" >whole
		for selection in '--thread ab' '--to 150ns' '--stack AB'; do
			read -ra words <<<"$selection"
			cp whole t
			same "$(figures "${words[@]}")" '[905,900,2,"ab"]'
			holds "$(slices "${words[@]}")" '(still waiting) 900'
			mlpd-filter "${words[@]}" whole | mlpd-filter --type monitor | mlpd-cat --data-version 14 >t
			same "$(figures)" '[905,900,2,"ab"]'
			same "$(stack --of lock-wait | total)" 905
		done
	done
}

@test "each process's waits last to its own end" {
	{ deadlock && deadlock | sed 's/"time":1000,/"time":300,/'; } >t
	same "$(figures)" '[2010,900,6,"ab","ba","ab","ba"]'
	same "$(stack --of lock-wait | total)" 2010
}

@test "a thread that has ended is not still waiting" {
	# The first ends, the second's end comes ahead of its buffer, and the third's id is taken over.
	trace 17 >t <<-'EOF'
		name a A
		100 1 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		110 1 thread_end
		220 2 thread_end
		200 2 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		290 3 thread_start
		300 3 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		341 3 thread_start
		1000 4 sync "kind":"periodic"
	EOF
	same "$(figures)" '[70,40,3]'
	same "$(figures --to 250ns)" '[30,20,2]'
	same "$(mlpd-stack --of lock-wait t 2>&1)" 'A 70'
	same "$(slices)" 'lock wait in A (thread ended) 10
lock wait in A (thread ended) 20
lock wait in A (thread ended) 40'
}

@test "a thread that runs on is not still waiting, though the end of its wait was not recorded" {
	trace 17 >t <<-'EOF'
		name a A
		10 1 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		15 1 monitor "phase":"acquired","object":"0x8"
		100 1 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		500 1 throw "object":"0x80"
		1000 4 sync "kind":"periodic"
	EOF
	same "$(figures)" '[5,5,2]'
	same "$(figures --to 200ns)" '[5,5,2]'
	same "$(mlpd-filter --type monitor t | mlpd-stack --of lock-wait 2>&1)" 'A 5'
	same "$(stack --of lock-wait)" 'A 5'
	holds "$(slices)" 'lock wait in A (end not recorded)'
}
