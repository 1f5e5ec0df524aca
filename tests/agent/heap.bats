#!/usr/bin/env bats
# mlpd-heap and --of live-bytes, on what mlpd-record takes of a real Mono.
load helpers
load ../heap

@test "a recorded leak is found, with where it was allocated and the snapshot's exact bytes" {
	mlpd-record -q --alloc --heapshot -o t "$MONO" "$(program Workload)" >/dev/null
	same "$(ways --leaks -n 1 --short-names t)" '300 [static field of Leak] > Registry > Entry* > Payload'
	for number in 1 2 3; do
		mlpd-stack --of live-bytes --snapshot $number --short-names t >stacks
		same "$(total stacks)" "$(mlpd-heap --list -f json t | jq ".snapshots[$number].bytes")"
		same "$(grep -o 'Leak:Grow;.*' stacks)" "Leak:Grow;Entry $((number * 3200))
Leak:Grow;Payload $((number * 4800))"
		run -1 grep 'not recorded.*Payload' stacks
	done
	same "$(mlpd-stack --of live-count --stack Grow t | total)" 600
}

@test "objects are followed through many collections, and sampled ones give an estimate" {
	local heap
	heap=$(program Heap)
	mlpd-record -q --alloc --heapshot=exit -o all "$MONO" "$heap" 300000 1 >/dev/null
	same "$(mlpd-stack --of live-count all | grep 'Heap:Build.*;Node ' | total)" 300000
	mlpd-record -q --alloc=4k --heapshot=exit -o some "$MONO" "$heap" 300000 1 >/dev/null
	mlpd-stack -q --of live-count some | leaves | jq -e '.Node > 270000 and .Node < 330000'
}
