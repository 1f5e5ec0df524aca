#!/usr/bin/env bats
# --of live-bytes and live-count, on made-up traces. tests/agent/heap.bats has real ones.
load ../helpers
load ../heap

# alloc TIME THREAD METHOD ADDRESS [CLASS]
alloc() {
	echo "$1 $2 alloc \"vtable\":\"0x${5:-a}\",\"object\":\"0x$4\",\"size\":16,\"frames\":[\"0x$3\"]"
}

# move TIME FROM TO
move() {
	echo "$1 1 gc_moves \"moves\":[{\"from\":\"0x$2\",\"to\":\"0x$3\"}]"
}

# Dead, Kept and Young use one nursery address in turn, and Young dies before the last snapshot.
story() {
	printf 'name %s\n' '1 Dead' '2 Kept' '3 Young' '4 Late'
	classes A B
	alloc 10 1 1 100
	alloc 20 1 2 100
	move 30 100 200
	alloc 40 1 3 100
	move 50 200 300
	snapshot 60 <<<$'300 a 16\n100 a 16'
	move 80 400 200
	snapshot 90 <<<$'300 a 16\n200 a 16\n500 b 24'
	alloc 70 2 4 400 # reaches the file after its move
	alloc 99 1 1 300
}

@test "objects are followed back through their moves, whatever the order of the file" {
	story | trace 17 >t
	same "$(mlpd-stack --of live-bytes t)" $'Kept;A 16\nLate;A 16\n[allocation not recorded];B 24'
	same "$(mlpd-stack --of live-count --snapshot 0 <(cat t))" $'Kept;A 1\nYoung;A 1'
	same "$(mlpd-stack --snapshot 0 t t)" $'Kept;A 32\nYoung;A 32'
	same "$(cat t t | mlpd-stack --snapshot last | total)" 112
}

@test "an address that an object moves to had an earlier owner" {
	{
		printf 'name %s\n' '1 Kept' '2 Dead'
		classes A
		alloc 10 1 1 100
		alloc 20 1 2 200
		move 30 100 200
		snapshot 40 <<<'200 a 16'
	} | trace 17 >t
	same "$(mlpd-stack --of live-count t)" 'Kept;A 1'
}

@test "an object made at an address did not make the older moves to it" {
	{
		printf 'name %s\n' '1 Dead' '2 Kept'
		classes A
		alloc 10 1 1 100
		move 20 100 200
		alloc 30 1 2 200
		snapshot 40 <<<'200 a 16'
	} | trace 17 >t
	same "$(mlpd-stack --of live-count t)" 'Kept;A 1'
}

@test "moves that follow the objects count, as old versions write them" {
	{
		echo 'name 1 Kept'
		classes A
		alloc 10 1 1 100
		snapshot 40 <<<'200 a 16'
		move 50 100 200
	} | grep -v vtable_load | sed 's/"vtable"/"class"/' | trace 11 >t
	same "$(mlpd-stack --of live-count t)" 'Kept;A 1'
}

@test "a selection shows only the objects of its allocations" {
	story | trace 17 >t
	same "$(mlpd-stack --of live-bytes --stack Kept t)" 'Kept;A 16'
	same "$(mlpd-stack --of live-bytes --thread 0x2 t)" 'Late;A 16'
	run -1 mlpd-stack --of live-bytes --stack Dead t
	holds "$output" 'is alive in the snapshot'
}

@test "a missing snapshot, or one without allocations, is explained" {
	story | trace 17 >t
	run -1 mlpd-stack --snapshot 2 t
	holds "$output" 'there is no snapshot 2, only 0 to 1'
	run -2 mlpd-to-pprof --snapshot first t
	holds "$output" "takes a number from 0"
	run -2 mlpd-stack --snapshot 0 --of calls t
	holds "$output" 'goes with --of live-bytes'
	run -1 mlpd-stack --of live-bytes "$DATA/v17-heapshot.mlpd.gz"
	holds "$output" 'record with mlpd-record --alloc --heapshot'
	story | head -n -3 | trace 17 >short
	holds "$(mlpd-stack --snapshot 1 short 2>&1)" 'only a part of the snapshot'
	same "$(mlpd-stack --of live-count short)" $'Kept;A 1\nYoung;A 1'
}
