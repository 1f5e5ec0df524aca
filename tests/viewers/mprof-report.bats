#!/usr/bin/env bats
# mlpd-report beside Mono's own mprof-report, on traces that Mono's profiler records now.
# Each difference that is let through is one that mlpd-report(1) lists.
# shellcheck disable=SC2016 # the dollars are awk's
load helpers

# Mono's log profiler listens for commands on every interface, so it gets a network of its own.
record() {
	unshare -rn sh -c 'ip link set lo up; exec "$@"' sh \
		mono --profile="log:$2,output=$1.mlpd" Workload.exe >/dev/null

	# The old tool never names a class whose vtable comes late. In this copy none does.
	mlpd-cat -o "$1.jsonl" "$1.mlpd"
	{ head -n 1 "$1.jsonl" && grep '^{"type":"vtable_load"' "$1.jsonl" && tail -n +2 "$1.jsonl"; } |
		mlpd-cat -o "$1-named.mlpd"
}

setup_file() {
	export PATH=$PATH:/usr/sbin MADE=$BATS_FILE_TMPDIR
	cd "$MADE" || return
	mcs -unsafe -debug -warn:0 -out:Workload.exe "$ROOT/tests/programs/Workload.cs"
	record calls legacy,calls,alloc,jit &
	record stacks legacy,alloc,heapshot,sample=1000
	wait $!
}

# both TRACE OPTION...: leaves the two reports in `theirs` and `ours`.
both() {
	TZ=UTC mprof_report "${@:2}" "$MADE/$1.mlpd" >theirs
	mlpd-report "${@:2}" "$MADE/$1.mlpd" >ours
}

# agree [COMMAND...]: both have the same lines in some order, and not none, after that filter.
agree() {
	"${@:-cat}" <theirs | sort >theirs.kept
	"${@:-cat}" <ours | sort >ours.kept
	grep -q . ours.kept
	diff theirs.kept ours.kept
}

# Joins each stack of --traces into a line, led by the name in column $1 and on of its row.
stacks() {
	awk -v column="$1" '
		function flush() { if (weight) sums[row " <- " frames] += weight; weight = 0; frames = "" }
		/^\t\t/ { frames = frames ";" substr($0, 3); next }
		{ flush() }
		/^\t[0-9]+ [a-z]+ from:$/ { weight = $1; frames = $2; next }
		{ row = ""; for (i = column; column && i <= NF; i++) row = row " " $i }
		END { flush(); for (stack in sums) print stack, sums[stack] }'
}

@test "header, jit, metadata, domain and context are the same, but for the kinds of helper" {
	both calls --verbose --reports=header,jit,metadata,domain,context
	agree grep -Pv '^\t +(Bytes|\d+) +(Count|\d+) '
	grep -q 'JIT helpers: [1-9]' ours
	same "$(grep -P '^\t +\d' ours | awk '{ n += $2; bytes += $1 } END { print n, bytes }')" \
		"$(sed -n 's/^\tJIT helpers.*: //p' theirs | xargs)"
}

@test "the sections come in the same order under the same titles and headings" {
	for trace in calls stacks; do
		both $trace
		diff <(grep -P '^[A-Z]|name$' theirs | tr -d 0-9) \
			<(grep -P '^[A-Z]|name$' ours | grep -v '^Shares of' | tr -d 0-9)
	done
}

@test "gc is the same, but for pauses, pinned handles and the most handles alive" {
	both calls --reports=gc
	agree sed '/Pauses:/d; /handles pinned/d; /GC handles/s/, max: .*//'
	grep -q 'GC handles pinned' ours
	both calls --reports=gc --traces
	sed -i '/handles pinned/,$d' ours
	agree stacks 0
}

@test "sample has the same totals, and the same hits in managed methods" {
	both stacks --reports=sample
	sed -i '/^Shares of/,$d' ours
	agree grep -E 'Sample type|anaged hits|Work\.Cpu:[A-Za-z]*Leaf'
}

@test "alloc is the same, but for late vtables and for classes of one name" {
	local sums='/^ *[0-9]/ { b = $1; n = $2; $1 = $2 = $3 = ""; bytes[$0] += b; count[$0] += n }
		END { for (c in bytes) print c, bytes[c], count[c] }'
	for trace in calls stacks; do
		both $trace --reports=alloc
		agree grep -E '^Total| Work\.(Small|Medium)$'
		mv ours original
		both $trace-named --reports=alloc
		cmp ours original
		agree awk "$sums"
		both $trace-named --reports=alloc --traces --maxframes=100
		agree stacks 4
	done
	mlpd-report --reports=alloc --alloc-sort=count "$MADE/calls.mlpd" | grep '^ *[0-9]' |
		sort -crns -k 2,2
}

@test "call is the same, but for recursion and for methods of one name" {
	both calls --reports=call --verbose
	agree grep -E '^Total'
	agree awk '$1 ~ /^[0-9]/ { n = $3; $1 = $2 = $3 = ""; calls[$0] += n } END { for (m in calls) print m, calls[m] }'
	agree awk '/ Work\./ && !/wrapper/ { $1 = /Down|Dive|Fib|P[io]ng/ ? "" : $1; print }'
	# Four levels of GammaDown take as long as the one call of GammaTop.
	awk '/GammaDown/ { down = $1 } /GammaTop/ { top = $1 } END { exit !(down <= top) }' ours
	awk '/GammaDown/ { down = $1 } /GammaTop/ { top = $1 } END { exit !(down > 3 * top) }' theirs
	both calls --reports=call --verbose --traces --maxframes=3
	diff <(stacks 4 <theirs | grep '^ Work\.' | sort) <(stacks 4 <ours | grep '^ Work\.' | sort)
	for order in self:2 calls:3; do
		mlpd-report --reports=call --verbose --method-sort=${order%:*} "$MADE/calls.mlpd" |
			grep '^ *[0-9]' | sort -crns -k "${order#*:},${order#*:}"
	done
}

@test "exception and monitor are the same, but for the added tables and the ends of waits" {
	for trace in calls stacks; do
		both $trace --reports=exception,monitor
		agree grep -Pv '^\t +\S'
		both $trace --reports=exception --traces --maxframes=100
		agree stacks 0
	done
	both calls --reports=monitor --traces
	sed -i '/secs total/d' theirs ours
	diff <(stacks 0 <theirs | awk '{ $NF /= 2; print }' | sort) \
		<(stacks 0 <ours | awk '{ $NF += 0; print }' | sort)
}

@test "thread has the same ids, and with each the name that the old tool kept" {
	both calls --reports=thread
	agree sh -c 'grep -o "Thread: 0x[0-9a-f]*" | sort -u'
	empty "$(grep -vxFf ours theirs)"
	same "$(grep -cE 'name: "(alpha|beta .*|γάμμα 線程|lock holder)"' ours)" 4
}

@test "heapshot is the same, but for late vtables and the roots" {
	both stacks-named --reports=heapshot --verbose --traces
	agree awk '/Heap shot [0-9]/ { shot = $3; sub(/, roots: .*/, "") } /^\t / { class = $4 }
		!/root references/ { print shot, /^\t\t/ ? class : "", $0 }'
	grep -q '300 references from: Work.Entry' ours
}

@test "counters are the same, but for readings that the old tool repeats" {
	both calls --reports=counters
	diff theirs ours
	both calls --reports=counters --verbose --counters-sort=category
	agree
	both calls --reports=counters --verbose
	agree sh -c "awk '/^\t[0-9]/ { time = \$1 } { print time, \$0 }' | sort -u"
}

@test "stats are the same, but for the types that the old tool leaves out" {
	for trace in calls stacks; do
		both $trace --reports=stats
		agree grep -Ev 'TYPE_NAME|TYPE_HEAP_ROOT_'
	done
}

@test "--find and --track tell the same story, but for what comes to an old address" {
	both stacks --find=T:Work.Registry
	agree grep 'created (Work.Registry'
	empty "$(grep -vxFf theirs ours)"
	grep -q 'moved to' ours
	both stacks-named --find=S:1000000 --traces --maxframes=100
	agree sort -u
	both stacks-named --track="$(awk '/created/ { print $2; exit }' ours)"
	agree
}
