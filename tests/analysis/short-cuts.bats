#!/usr/bin/env bats
# Buffers that are copied or dropped undecoded, known backtraces and guessed threads change nothing
# but the speed. JSON Lines allow none of the first two, and a pipeline allows no guess.
load ../helpers

# as_lines TRACE COMMAND...: the output is that of the trace's JSON Lines, which must be in ./lines.
as_lines() {
	"${@:2}" -q lines >wanted
	[[ -s wanted ]]
	"${@:2}" -q "$1" | cmp - wanted
}

# rounds FIRST LAST THREAD: a call with an allocation in it at each time from FIRST to LAST, in µs.
rounds() {
	awk -v first="$1" -v last="$2" -v thread="$3" 'BEGIN {
		for (t = first; t <= last; t++)
			printf "%d000 %s enter 1\n%d100 %s leave 1\n%d200 %s alloc \"vtable\":\"0x20\",\"size\":8\n",
				t, thread, t, thread, t, thread
	}'
}

# as_pipeline OPTION...: mlpd-stack selects from the trace t what mlpd-filter does.
as_pipeline() {
	mlpd-filter "$@" t | mlpd-stack -q --of calls >wanted
	mlpd-stack -q --of calls "$@" t | cmp - wanted
	mlpd-stack -q --of calls "$@" < <(cat t) | cmp - wanted
}

@test "the filter writes the same bytes for a real trace as for its JSON Lines" {
	local name end
	for name in v04-calls v11-alloc v13-calls v17-calls v17-calls-32bit v17-alloc; do
		mlpd-cat "$DATA/$name.mlpd.gz" >lines
		end=$(jq -n '[inputs | select(.type == "alloc").time] | sort | .[length * 0.6 | floor]' lines)
		for selection in --not-thread=Finalizer "--to=${end}ns" "--from=${end}ns" \
			"--time=$((end / 2))ns-${end}ns" --not-type=call --not-type=alloc; do
			as_lines "$DATA/$name.mlpd.gz" mlpd-filter "$selection"
		done
	done
}

@test "known backtraces add up as they do from JSON Lines" {
	for name in v02-alloc v11-alloc v13-alloc v17-alloc; do
		mlpd-cat "$DATA/$name.mlpd.gz" >lines
		as_lines "$DATA/$name.mlpd.gz" mlpd-stack --of alloc-bytes --by-thread
		as_lines "$DATA/$name.mlpd.gz" mlpd-report --traces --reports=alloc -f json
	done
}

@test "the traces of allocations are the same in one pass as in the two that other reports need" {
	for name in v11-alloc v17-alloc v17-calls; do
		mlpd-report --traces --reports=alloc,jit -f json "$DATA/$name.mlpd.gz" | jq .alloc >wanted
		jq -e '.classes[0].traces[0].frames[0]' wanted
		mlpd-report --traces --reports=alloc -f json "$DATA/$name.mlpd.gz" | jq .alloc | cmp - wanted
	done
}

@test "a buffer is not copied if a number in it is longer than it need be" {
	{ echo 'name 1 Work' && rounds 1 40000 a; } | trace 17 | mlpd-cat -f mlpd >t
	# An enter after 800 ns, of the method before. With as many bytes, it comes after 32 ns.
	at=$(LC_ALL=C grep -obUaP '\x23\xa0\x06\x00' t | sed -n '20000s/:.*//p')
	printf '\0' | dd of=t bs=1 seek=$((at + 2)) conv=notrunc status=none
	mlpd-cat t >lines
	as_lines t mlpd-filter --not-type gc
	same "$(mlpd-cat -f mlpd t | wc -c)" $(($(wc -c <t) - 1))
}

@test "a buffer is not copied with the events that it has after the window" {
	for late in 'sync "kind":"periodic"' 'gc_resize "size":4096'; do
		{
			rounds 1 100 b && rounds 1 1000 a
			echo "2000000 a $late"
			rounds 101 200 b
		} | trace 17 | mlpd-cat -f mlpd >t
		mlpd-cat t >lines
		grep -q "\"${late%% *}\"" lines
		as_lines t mlpd-filter --to 1.5ms
	done
}

@test "calls after the end of a window are never too many" {
	{ echo 'name 1 Work' && rounds 1 70000 a; } | trace 17 | mlpd-cat -f mlpd >t
	same "$(mlpd-stack --of calls --to 10us t)" 'Work 9'
	{ echo 'name 1 Work' && rounds 1 70000 a; } | grep -v leave | trace 17 >overflow
	same "$(mlpd-stack --of calls --to 3us overflow)" $'Work 1\nWork;Work 1'
}

# bats test_tags=threads
@test "a thread is selected by its last name, whatever it is called at the start" {
	{
		echo 'name 1 Work'
		echo '1 a thread_name "name":"Main"'
		echo '1 b thread_name "name":"Helper"'
		rounds 1 20000 a
		rounds 1 300 b
	} | trace 17 >start
	mlpd-cat -f mlpd start >t
	as_pipeline --thread Main
	same "$(<wanted)" 'Work 20000'

	# The guess is wrong in each of these ways.
	late() { { cat start && trace 17 | sed 1d; } | mlpd-cat -f mlpd >t; }
	late <<<'2 b thread_name "name":"Main"'
	as_pipeline --thread Main
	same "$(<wanted)" 'Work 20300'
	late <<<'15000500 a thread_end'
	as_pipeline --thread Main
	same "$(<wanted)" 'Work 15000'
	as_pipeline --not-thread Main
	same "$(<wanted)" 'Work 5300'
	mlpd-cat -f mlpd start start >t
	as_pipeline --thread Main
	same "$(<wanted)" 'Work 40000'
	late <<<'2 a thread_name "name":"Renamed"'
	run -1 mlpd-stack --thread Main t
	holds "$output" "no thread matches 'Main'"
}

@test "a wait that is open at the end has its whole length when its thread is guessed" {
	{
		echo 'name 1 Work'
		echo '1 a thread_name "name":"Main"'
		echo '500 a monitor "phase":"contention","object":"0x80"'
		rounds 1 20000 b
	} | trace 17 | mlpd-cat -f mlpd >t
	same "$(mlpd-stack -q --of lock-wait --thread Main t | total)" 19999700
}

@test "the cache of backtraces gives what the decoder gives without it, cut or spoiled anywhere" {
	"$UNITS/backtraces" damaged
}

# bats test_tags=threads
@test "the cache of backtraces starts again when it is full, and rests if nothing repeats" {
	"$UNITS/backtraces" overflow
}

# bats test_tags=threads
@test "buffers that stay encoded are written as their events would be, and can be added to" {
	"$UNITS/payloads" copies
	"$UNITS/payloads" refusals
}
