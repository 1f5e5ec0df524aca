#!/usr/bin/env bats
# Valid traces that are built to be slow, and input past the limits. Nothing is timed: each input is
# so large that work which grew with its square would need many times the CPU time that it is given.
# shellcheck disable=SC2154 # `run` sets the output
# bats file_tags=sweep
load ../helpers

SHAPES=$UNITS/../stress/shapes

# The sanitizers are slow, and look for other faults than growth.
MILLION=1000000
[[ -z ${ASAN_OPTIONS-} ]] || MILLION=100000

# within MEGABYTES COMMAND...: AddressSanitizer cannot start under a limit of address space.
within() (
	ulimit -t 30
	[[ -n ${ASAN_OPTIONS-} ]] || ulimit -v $(($1 * 1024))
	"${@:2}"
)

# weigh OPTION...: the total of mlpd-stack on the file t.
weigh() {
	within 1000 mlpd-stack -q "$@" t | total
}

@test "a million threads" {
	"$SHAPES" threads "$MILLION" >t
	same "$(weigh --of alloc-count)" "$MILLION"
}

@test "a thread id with 200,000 holders, and late events of the first" {
	"$SHAPES" one_thread_id 200000 >t
	same "$(weigh --of alloc-count)" 200000
}

@test "the report's memory does not grow with handles and throws" {
	# Handles live for 1,000 rounds, and their ends reach the file first. Each exception has an
	# address of its own, and every hundredth is moved and thrown again.
	awk -v rounds=300000 'BEGIN {
		print "0 1 class_load \"class\":\"0x30\",\"name\":\"Oops\""
		for (i = 1; i <= rounds; i++)
			printf "%d 2 handle_destroy \"kind\":\"pinned\",\"handle\":1\n", i * 10 + 9995
		for (i = 1; i <= rounds; i++) {
			at = sprintf("\"0x%x\"", i * 16)
			printf "%d 1 handle_create \"kind\":\"pinned\",\"handle\":1,\"object\":%s\n", i * 10, at
			printf "%d 1 alloc \"class\":\"0x30\",\"size\":8,\"object\":%s\n", i * 10, at
			printf "%d 1 throw \"object\":%s\n", i * 10, at
			if (i % 100)
				continue
			printf "%d 1 gc_moves \"moves\":[{\"from\":%s,\"to\":\"0x8\"}]\n", i * 10 + 1, at
			printf "%d 1 throw \"object\":\"0x8\"\n", i * 10 + 2
		}
	}' | trace 14 | mlpd-cat -f mlpd >t
	same "$(within 40 mlpd-report -j1 -f json t | jq -c '[.gc.handles[], .exception.classes[]]')" \
		'[{"name":"pinned","created":300000,"destroyed":300000,"max":1000},{"name":"Oops","throws":303000}]'
	TMPDIR=missing run -1 mlpd-report t
	holds "$output" 'cannot sort the events in missing (set TMPDIR)'
}

@test "a million unmatched enters are refused" {
	"$SHAPES" unmatched_enters 1000000 >t
	for tool in mlpd-stack mlpd-to-pprof mlpd-to-chrome mlpd-report 'mlpd-filter --to 1h'; do
		# shellcheck disable=SC2086 # with its option
		run -1 within 300 $tool -o out t
		holds "$output" 'past the limit of 65,536 frames'
	done
}

@test "millions of unmatched leaves under the deepest stack" {
	"$SHAPES" unmatched_leaves $((3 * MILLION)) >t
	within 300 mlpd-stack -q --of calls -f svg t >graph.svg
	grep -q '<title>all (65,536 calls' graph.svg
}

@test "a leave finds its frame however deep that lies" {
	{
		echo '1 1 enter a' && echo '2 1 enter b'
		for time in {100..299}; do echo "$time 1 enter c"; done
		printf '%s\n' '300 1 leave d' '301 1 leave b' '302 1 enter d'
		for time in {400..599}; do echo "$time 1 enter c"; done
		printf '%s\n' '600 1 leave b' '601 1 leave d' '602 1 throw'
	} | trace 17 >t
	same "$(mlpd-stack -q --of throws t)" '0xa 1'
}

@test "a reversed graph of the deepest recursion stops at 1,000 rows" {
	"$SHAPES" recursion 65535 >t
	within 300 mlpd-stack -q --of calls --reverse -f svg t >graph.svg
	same "$(grep -c '<title>Game:Step0' graph.svg)" 1000
	grep -q 'or past the last row are counted but not drawn' graph.svg
}

@test "ids that are chosen to collide" {
	"$SHAPES" colliding_ids 400000 >t
	same "$(weigh --of calls)" 400000
}

@test "code ranges that overlap" {
	"$SHAPES" nested_code 200000 >t
	same "$(weigh --of samples)" 200000
	"$SHAPES" covered_code 300000 >t
	same "$(within 1000 mlpd-stack -q t)" 'Game:Step300000 300000'
}

@test "each of 150,000 methods at one address gets its own sample" {
	"$SHAPES" reused_ids 150000 >t
	same "$(within 1000 mlpd-stack -q --of samples t | grep -c '^Game:Step[0-9]* 1$')" 150000
}

@test "cycles and long chains in the heap need no deep C stack" {
	"$SHAPES" heap_ring 500000 >t
	ulimit -s 512
	same "$(within 1000 mlpd-heap -q -f folded t | total)" $((500000 * 32))
	"$SHAPES" heap_comb 100000 >t
	holds "$(within 1000 mlpd-heap -q t)" '100,000'
}

@test "300,000 snapshots that overlap on a timeline" {
	"$SHAPES" nested_snapshots 300000 >t
	same "$(within 1000 mlpd-to-chrome -q t | grep -c '^{"ph":"B".*heap snapshot')" 300000
}

@test "snapshots that never end are converted, with each root where it was before its move" {
	"$SHAPES" endless_snapshots 100000 >t
	within 1000 mlpd-cat -q --data-version 12 t >old
	same "$(mlpd-cat old | grep '"roots"' | tail -n 1 | jq -r '.roots[0].object')" \
		"$(printf 0x%x $((0x100000000 + 32 * 99999)))"
}

@test "assemblies of one name list their classes once" {
	"$SHAPES" one_assembly 50000 15 >t
	same "$(within 1000 mlpd-report --reports=coverage t | grep -c Part)" 50000
}

@test "100,000 joined processes, with pids that are chosen to be in the way" {
	"$SHAPES" processes 100000 >t
	same "$(within 2000 mlpd-stack -q --of native-leaked t)" "Game:Step0 $((100000 * 32))"
	same "$(within 2000 mlpd-to-chrome -q t | grep process_name | cut -d, -f2 | sort -u | wc -l)" 100001
}

@test "a million marks on the deepest stack" {
	"$SHAPES" deep_marks "$MILLION" >t
	within 300 mlpd-filter --to 1h t >part
	for file in t part; do
		within 300 mlpd-stack -q --of calls -f svg $file >graph.svg
		grep -q '<title>all (1 call,' graph.svg
	done
}

@test "a thread that is renamed at each step of a deep recursion is refused" {
	"$SHAPES" one_thread_id 60000 10 >t
	for tool in 'mlpd-stack --by-thread' mlpd-to-pprof mlpd-to-chrome; do
		# shellcheck disable=SC2086 # with its option
		run -1 within 300 $tool -o out t
		holds "$output" 'past the limit of 1,048,576 frames'
	done
	within 300 mlpd-stack -q --of calls -f svg t >graph.svg
	grep -q '<title>all (60,000 calls' graph.svg

	"$SHAPES" one_thread_id 1000 10 >t
	same "$(weigh --of calls --by-thread)" 1000
}

@test "events without a backtrace under the deepest stack" {
	"$SHAPES" busy_and_deep 300000 >t
	within 300 mlpd-stack -q --of throws -f svg t >graph.svg
	grep -q '<title>all (300,000 throws' graph.svg
	holds "$(within 1000 mlpd-report --reports=exception,monitor t)" 'Lock contentions: 300000'
}

@test "the other shapes, through every tool" {
	for shape in backwards snapshots nested_roots move_ring native_blocks counters coverage; do
		"$SHAPES" "$shape" 50000 15 >t
		for tool in 'mlpd-cat --data-version 12' 'mlpd-filter --not-type jit' mlpd-stack mlpd-to-pprof \
			mlpd-to-chrome 'mlpd-report --traces' mlpd-heap; do
			# shellcheck disable=SC2086 # with its option
			run within 1000 $tool -o out t
			((status == 0)) || holds "$output" 'record with'
		done
	done
}

# bomb LEAD BYTE: LEAD and then 320 MiB of one byte, gzipped.
bomb() {
	head -c 16M /dev/zero | tr '\0' "$2" | gzip -1 >member
	gzip <"$1"
	for _ in {1..20}; do cat member; done
}

@test "a gzip bomb is refused or skipped in bounded memory" {
	bomb /dev/null '\0' >t
	run -1 within 200 mlpd-cat -j1 -o out t

	"$SHAPES" threads 1 >lead
	printf '\1LPM\377\377\377\177' >>lead
	bomb lead '\0' >t
	run -3 within 200 mlpd-cat -j1 -o out t
	holds "$output" 'a buffer is past the limit of 256 MiB'

	printf '{"type":"' >lead
	bomb lead x >t
	run -1 within 1000 mlpd-cat -j1 -o out t
	holds "$output" 'the line is past the limit of 256 MiB'
}
