#!/usr/bin/env bats
# The warnings that a trace lacks what a result depends on.
load ../helpers
load ../heap

# warnings COMMAND...: what it says about the trace t. It must succeed, and -q must change no output.
warnings() {
	"$@" t >loud 2>said || fault "$* failed: $(<said)"
	"$@" -q t 2>&1 | cmp - loud >&2 || fault "-q changes the output of $*"
	grep -E 'no managed stack|no roots|lacks' said || true
}

# samples VERSION WITH WITHOUT: so many have a stack, and so many have none.
samples() {
	local i
	{
		echo '0 0 jit "method":"0xa","address":"0x1000","size":16,"name":"A"'
		for ((i = 1; i <= $2 + $3; i++)); do
			printf '%d 1 sample "kind":"cycles","ips":["0x%x"],"frames":[%s]\n' "$i"0000000 \
				$((i <= $2 ? 0x1000 : 0x9000 + i)) "$( ((i > $2)) || echo '"0xa"')"
		done
	} | trace "$1"
}

@test "every tool that shows samples warns when nearly all lack a stack" {
	for tool in mlpd-report mlpd-stack mlpd-to-pprof mlpd-to-chrome; do
		samples 17 1 9 >t
		holds "$(warnings "$tool")" \
			"$tool: 9 of 10 samples have no managed stack: Mono gives none under its interpreter"
		samples 17 2 9 >t
		empty "$(warnings "$tool")"
		samples 5 0 3 >t
		same "$(warnings "$tool")" \
			"$tool: 3 of 3 samples have no managed stack: Mono records one only from data version 6"
		cp "$DATA/v17-sample.mlpd.gz" t
		empty "$(warnings "$tool" --idle)"
	done
	samples 17 0 3 >t
	empty "$(warnings mlpd-report --reports=jit)"
}

@test "a snapshot without roots is warned of, with the option that records them" {
	local whole=$DATA/v17-heapshot.mlpd.gz
	cp "$whole" t
	empty "$(warnings mlpd-heap)$(warnings mlpd-report)"

	mlpd-cat "$whole" | grep -v '"type":"roots"' >t
	for question in '-f text' '-f folded' '-f heapsnapshot' --leaks '--paths Payload'; do
		read -ra words <<<"$question"
		holds "$(warnings mlpd-heap "${words[@]}")" \
			"no roots, so what keeps objects alive is unknown; record with the profiler's gcroot option"
	done
	holds "$(mlpd-heap --diff t "$whole" 2>&1)" 'the snapshot has no roots'
	holds "$(warnings mlpd-report)" 'several snapshots have no roots'
	empty "$(warnings mlpd-report --reports=gc)"
}

# A hundred objects of 1,000 bytes, which the first collection moves and the second one shows.
survivors() {
	local i
	{
		echo 'name 1 Keep'
		classes A
		for ((i = 1; i <= 100; i++)); do
			echo "$i 1 alloc \"vtable\":\"0xa\",\"object\":\"0x${i}000\",\"size\":1000,\"frames\":[\"0x1\"]"
		done
		printf '200 1 gc_phase "phase":"%s","generation":0\n' stopping start
		for ((i = 1; i <= 100; i++)); do
			echo "201 1 gc_moves \"moves\":[{\"from\":\"0x${i}000\",\"to\":\"0x${i}800\"}]"
		done
		printf '300 1 gc_phase "phase":"%s","generation":1\n' restarted stopping start
		echo '301 1 gc_moves "moves":[{"from":"0x8","to":"0x10"}]'
		for ((i = 1; i <= 100; i++)); do echo "${i}800 a 1000"; done | snapshot 400
	} | trace 17 "$1"
}

@test "live objects are warned of when the trace lacks the moves that lead to them" {
	local lack="the trace lacks the collector's moves, so 100000 of the snapshot's 100000 bytes"
	for tool in mlpd-stack mlpd-to-pprof; do
		survivors mlpd:alloc >t
		empty "$(warnings "$tool" --of live-bytes)"
		survivors mlpd:alloc | grep -v '"gc_moves"' >t
		holds "$(warnings "$tool" --of live-bytes)" "$lack"
		survivors mlpd:alloc | grep -v '"time":201,' >t
		holds "$(warnings "$tool" --of live-count)" "$lack"
		empty "$(warnings "$tool" --of alloc-bytes)"
	done
	survivors mlpd:alloc | mlpd-filter --type alloc,heap >t
	holds "$(warnings mlpd-stack --of live-bytes)" "$lack"
}

@test "sampled live objects that were lost for lack of moves are warned of" {
	survivors mlpd:alloc=64 >t
	empty "$(warnings mlpd-stack --of live-bytes)"
	same "$(total loud)" 100000

	# Only the first object stays where it was allocated.
	survivors mlpd:alloc=64 | grep -v '"time":201,' | sed 's/"0x1800"/"0x1000"/' >t
	holds "$(warnings mlpd-stack --of live-bytes)" "99000 of the snapshot's 100000 bytes"
	same "$(total loud)" 1000

	survivors mlpd:alloc=64 | grep -v '"gc_moves"' >t
	run -1 mlpd-stack --of live-bytes t
	holds "$output" "record with the profiler's gcmove option"
}
