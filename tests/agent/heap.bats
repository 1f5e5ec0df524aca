#!/usr/bin/env bats
# mlpd-heap and --of live-bytes, on what the agent takes of a real Mono.
load agent
load steps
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
	mlpd-stack -q --of live-count some | leaves | jq_true '.Node > 270000 and .Node < 330000'
}

# holding OPTION STEP...: records those steps of Holders.exe into t. The option may be empty.
holding() {
	printf '%s\n' "${@:2}" | mlpd-record -q --heapshot=exit ${1:+"$1"} -o t "$MONO" "$(program Holders)" >/dev/null
}

# live FRAMES: the live bytes that were allocated under them.
live() {
	mlpd-stack -q --short-names --of live-bytes t | under "$1"
}

@test "a weak table's values are retained by what holds their keys" {
	holding '' guests
	# A guest takes 16 bytes, a suitcase 10,032 with its contents, and a label 16.
	same "$(rows t | grep '^Guest ')" "Guest 100 1600 $((100 * (16 + 2 * 10032 + 16))) 0"
	same "$(ways --paths Label t)" '100 [static field of Holders] > Hotel > Guest[] > Guest > Suitcase > Label'
	holds "$(mlpd-report --reports=heapshot --traces t)" '200 references from: Guest'
	holds "$(report --reports=heapshot --traces)" '200 references from: Guest'
}

@test "sampled objects are followed without the moves of others, and the dead stay dead" {
	holding --alloc=8k pass keep
	within "$(live 'Holders:Keep;Parcel ')" 23000000 28000000
	within "$(live 'Holders:Pass;Parcel ')" 0 100000
	within "$(events gc_moves 'map(.moves | length) | add')" 5000 20000
}

@test "a snapshot on command finds the sampled objects, after a stop too" {
	local exe
	exe=$(program Holders)
	mkfifo orders replies
	"$MONO" --profile=mlpd:alloc=8k,control=commands,output=t "$exe" <orders >replies 2>said 3>&- &
	# shellcheck disable=SC2034 # steps.bash uses it
	started=$!
	# shellcheck disable=SC2034 # and these
	exec {orders}>orders {replies}<replies
	step keep
	echo stop heapshot >commands
	eventually mlpd-heap t >/dev/null
	finish
	within "$(live 'Holders:Keep;Parcel ')" 23000000 28000000
}

@test "paths name static, thread-static and instance fields, and the methods of delegates" {
	same "$(mlpd-record -q --heapshot -o t "$MONO" "$(program Fields)")" clean
	same "$(fields --snapshot 0 -n 0 --paths 'In*' --paths Listener t | grep -v 'Int32..$\|InternalThread')" "$(sort <<-'END'
		Fields.plain > InStatic
		Fields.outer > InStaticStruct
		Fields.perThread [thread-static field of Main] > InThreadStatic
		Far.slot [thread-static field of Main] > InFarThreadStatic
		Fields.holder > Holder.first > InEither
		Fields.holder > Holder.second > InEither
		Fields.holder > Holder.inherited > InBase
		Fields.holder > Holder.Property > InProperty
		Fields.holder > Holder.outer.inner.item > InStruct
		Fields.table > Dictionary<Int32,Object>._entries > Entry<Int32,Object>[].value > InDictionary
		Fields.tree > Node.item > InTree
		Fields.Changed > EventHandler.delegates > Delegate[] > EventHandler.m_target [calls Listener.OnOpen] > Listener
		Fields.Changed > EventHandler.delegates > Delegate[] > EventHandler.m_target [calls Listener.OnClose] > Listener
	END
	)"
}

@test "Boehm's heap cannot be walked, so no snapshot is written or claimed" {
	local boehm exe
	boehm=$(prefix)/bin/mono-boehm exe=$(program Heap)
	run -0 mlpd-record --heapshot --heapshot=exit -o t "$boehm" "$exe" 1000 1
	holds "$output" 'wrote 0 heap snapshots'
	holds "$output" 'collector cannot walk the heap'
	same "$(number 'heap_.*')" 0
	run -0 "$boehm" --profile=mlpd:heapshot,output=t "$exe" 1000 1
	holds "$output" 'mlpd agent: no heap snapshots'
}
