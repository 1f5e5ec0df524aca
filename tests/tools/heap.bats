#!/usr/bin/env bats
# mlpd-heap. tests/agent/heap.bats and tests/viewers/memory.bats have more.
# shellcheck disable=SC2154 # `each` sets trace and expect
load ../helpers
load ../heap

TRACE=$DATA/v17-heapshot.mlpd.gz

@test "dominators and retained sizes are those of brute force, on random graphs" {
	"$UNITS/heap" random_graphs
	"$UNITS/heap" deep_webs
}

# bats test_tags=threads
@test "references find the first object at their address, or none, on any number of threads" {
	"$UNITS/heap" address_lookups
}

@test "a million nodes in a list, a comb or a broom, and a list of distinct classes, are ordinary" {
	"$UNITS/heap" long_list
	"$UNITS/heap" comb
	"$UNITS/heap" broom
	"$UNITS/heap" many_classes
}

has_figures() {
	local number
	same "$(mlpd-heap --list -f json "$trace" | jq -c '[.snapshots[] | [.count, .bytes]]')" \
		"$(jq -c '[.heapshots[] | [.count, .bytes]]' "$expect")"
	for number in 0 2 4; do
		mlpd-heap --snapshot $number -f json "$trace" >found
		# shellcheck disable=SC2016 # the variables are those of jq
		jq_true --slurpfile found found --argjson n $number '($found[0].classes | INDEX(.class)) as $ours |
			.heapshots[$n].classes | to_entries | all(.value == ($ours[.key] | {count, bytes}))' "$expect"
		same "$(mlpd-heap --snapshot $number -f folded "$trace" | total)" "$(jq .snapshot.bytes found)"
	done
}

@test "every real snapshot has the expected objects, and all of them are in the flame graph" {
	each '*-heapshot*' has_figures
}

shows_leak() {
	local version root='[static field or runtime]'
	version=$(jq .data_version "$expect")
	((version > 2)) || root='[no recorded root]'
	((version < 15)) || root='[static field of Work.Leak]'
	same "$(ways --leaks -n 2 "$trace")" "300 $root > Work.Registry > Work.Entry* > Work.Payload
300 $root > Work.Registry > Work.Entry*"
	same "$(ways -q --paths Payload "$trace")" "300 $root > Work.Registry > Work.Entry* > Work.Payload"
	mlpd-heap -f json --class Registry --class Entry --class Payload "$trace" |
		jq_true '.classes | map(.count) == [1, 300, 300] and .[0].retained_bytes == (map(.bytes) | add)'
}

@test "the leak of every real trace comes first, with its path and exact retained size" {
	each '*-heapshot*' shows_leak
}

@test "old roots are followed through the moves, those after the snapshot too" {
	for version in 03 11 13; do
		for number in 1 2 3; do
			mlpd-heap --snapshot $number -f json "$DATA/v$version-heapshot.mlpd.gz" >found
			# Mono 4.8's own profiler recorded no moves here.
			((version == 13)) || jq_true '.snapshot | .unrooted_count < .count / 20' found
			jq_true '.snapshot.roots > 250 and .snapshot.roots < 350' found
		done
	done
}

@test "version 2 has no roots, and says so" {
	mlpd-cat -q --data-version 2 -o t.mlpd "$TRACE"
	run -0 --separate-stderr mlpd-heap --paths Payload t.mlpd
	holds "$output" 'This data version has no roots'
	holds "$stderr" 'the snapshot has no roots'
	holds "$output" $'[no recorded root]\n                 1  -> Work.Registry'
}

@test "the text shows classes, paths, growth and the list" {
	same "$(mlpd-heap -n 2 "$TRACE")" 'Snapshot 4 at 1.438 s: 984 objects, 47,496 bytes

       Retained   Share      Own bytes     Objects  Class
         24,024   50.6%             24           1  Work.Registry
         24,000   50.5%          9,600         300  Work.Entry

And 43 more classes; -n 0 shows all.'
	holds "$(mlpd-heap --paths 'Pay*' --short-names "$TRACE")" '300 objects, 14,400 bytes (100.0%):
                    [static field of Leak]
                 1  -> Registry
        300 linked  -> Entry
               300  -> Payload'
	holds "$(mlpd-heap --leaks "$TRACE")" $'Work.Payload\n  +14,400 bytes; from 0 to 300 objects; grew in 3 of 4 steps.'
	holds "$(mlpd-heap --list "$TRACE")" '       2     0.402 s         723         36,136         +8,000          33         465'
}

@test "a pipe, JSON Lines and a window give what the file does" {
	mlpd-heap --snapshot 3 "$TRACE" >wanted
	gzip -dc "$TRACE" | mlpd-heap --snapshot 3 | cmp - wanted
	mlpd-cat "$TRACE" | mlpd-heap --snapshot 3 | cmp - wanted
	mlpd-heap --to 1s --thread alpha "$TRACE" | cmp - wanted
	cat "$DATA/v11-sample.mlpd.gz" "$TRACE" "$DATA/v17-calls.mlpd.gz" | mlpd-heap --snapshot 3 | cmp - wanted
	# The last snapshot needs no second reading, and so no copy of a pipe.
	for trace in "$DATA"/v{11,14,17}-heapshot*.gz; do
		mlpd-heap --snapshot 4 -f heapsnapshot "$trace" >wanted
		gzip -dc "$trace" | TMPDIR=missing mlpd-heap -f heapsnapshot | cmp - wanted
	done
	run -1 mlpd-heap <(cat "$TRACE" "$TRACE")
	holds "$output" 'give one trace at a time'
}

@test "a comparison shows what changed, with a snapshot or with another trace" {
	holds "$(mlpd-heap --base-snapshot 2 --snapshot 3 "$TRACE")" '         +4,800        +100         +4,800         300  Work.Payload'
	holds "$(mlpd-heap --base-snapshot 3 --snapshot 0 "$TRACE")" '        -14,400        -300        -14,400           0  Work.Payload'
	holds "$(mlpd-heap --diff "$TRACE" "$TRACE")" 'No class has changed.'
	same "$(mlpd-heap --diff - --base-snapshot 1 --class Payload -f json "$TRACE" <"$DATA/v11-heapshot.mlpd.gz" |
		jq -c '[.base.count, .classes[0].base.count, .classes[0].count]')" '[438,100,300]'
	holds "$(mlpd-heap --base-snapshot 0 --short-names -f folded "$TRACE")" \
		'[static field of Leak];Registry;Entry;Payload 0 14400'
}

@test "roots are named as of their snapshot, and a lasting one explains more than a stack" {
	{
		classes A B
		echo '0 7 thread_name "name":"worker"'
		range 1 10 static b
		range 1 20 stack 7
		range 1 30 gc_handle 0 'GC Handle Bucket (SGen, Pinned)'
		range 1 40 ephemeron 0
		range 1 50 static a
		echo '2 1 root_range_remove "address":"0x50"'
		snapshot 5 <<-EOF
			root 10 100
			root 20 200
			root 20 300
			root 30 400
			root 40 200
			root 40 500
			root 50 600
			100 b 16 200
			200 a 80
			300 a 64
			400 a 48
			500 a 32
			600 a 16
		EOF
		range 9 10 static a
	} | trace 17 >t
	same "$(ways --paths A t)" '1 [static field of B] > B > A
1 [stack of worker] > A
1 [pinned GC handle] > A
1 [entry of a ConditionalWeakTable] > A
1 [unnamed root] > A'
	holds "$(mlpd-heap -f folded t)" '[several roots];A 80'
}

@test "what no root reaches is kept, under what leads to it" {
	{
		classes Leaf Ring Held
		snapshot 5 <<<$'root 10 400\n100 a 16\n200 b 24 300 100\n300 b 24 200\n400 c 32'
	} | trace 17 >t
	same "$(rows t)" $'Ring 2 48 64 2\nHeld 1 32 32 0\nLeaf 1 16 16 1'
	same "$(ways --paths Leaf t)" '1 [no recorded root] > Ring > Leaf'
	holds "$(mlpd-heap t)" 'No recorded root reaches 3 objects, 64 bytes.'
}

@test "a list that goes through two classes in turn is one loop" {
	{
		classes Node Wrapper Item
		for ((i = 100; i < 150; i++)); do
			echo "${i}00 a 16 ${i}10" && echo "${i}10 b 16 $((i + 1))00 ${i}20" && echo "${i}20 c 16"
		done | snapshot 5
	} | trace 17 >t
	same "$(ways -q --paths Item t)" '50 [no recorded root] > Node > Wrapper** > Item'
}

@test "split, doubled and dangling records are all accounted for" {
	{
		classes A B
		snapshot 5 <<<$'root 10 100\nroot 10 900\n100 a 16 200\n100 a 0 300 800\n200 b 24\n200 b 32\n300 b 40\n700 a 0 100'
	} | trace 17 >t
	same "$(rows -q t)" $'B 3 96 96 1\nA 1 16 80 0'
	holds "$(mlpd-heap t 2>&1)" 'lead to no object of snapshot 0: 2'
	mlpd-heap -q -f heapsnapshot t | jq_true '(.nodes | length) == 5 * .snapshot.node_count and
		(.edges | length) == 3 * .snapshot.edge_count and (.strings | index("+16"))'
}

@test "snapshots of two threads may interleave, and go by time" {
	{
		classes A B
		paste -d '\n' <(snapshot 9 1 <<<$'100 a 16 200\n200 a 16') <(snapshot 5 2 <<<$'100 b 24\n200 b 24')
		snapshot 10 </dev/null
	} | trace 17 >t
	same "$(rows --snapshot 0 t)" 'B 2 48 48 2'
	same "$(rows t)" 'A 2 32 32 2'
}

@test "a snapshot that never ends is not the default, and passes no limit" {
	{ classes A && snapshot 5 <<<'100 a 16' && snapshot 9 <<<$'100 a 16 300\n200 a 16' | head -n -1; } | trace 17 >t
	run -0 mlpd-heap t
	holds "$output" 'snapshot 0 is the last whole one'
	holds "$(mlpd-heap -q --list t)" 'incomplete'
	run -3 mlpd-heap --snapshot 1 t
	holds "$output" '2 objects, 32 bytes (incomplete)'
	run -1 mlpd-heap --snapshot 1 --fail-above live-count=9 t
	holds "$output" 'UNKNOWN'
	run -1 mlpd-heap --leaks t
	holds "$output" 'between two whole snapshots'
	run -1 mlpd-heap --leaks --snapshot 1 t
	holds "$output" 'cannot be followed to an incomplete snapshot'
}

@test "a steady leak outranks a larger cache, a sawtooth and what fills once" {
	{
		classes Leak Once Saw Cache
		while read -r time leak once saw cache; do
			printf '%s\n' "100 a $leak" "200 b $once" "300 c $saw" "400 d $cache" | snapshot "$time"
		done <<-EOF
			1 16 16 16 16
			2 116 9000 9000 9000
			3 216 9000 16 9200
			4 316 9000 9000 9200
			5 416 9000 800 9200
		EOF
	} | trace 17 >t
	same "$(mlpd-heap --leaks -f json t | jq -c '[.leaks[].class], .leaks[0].bytes')" $'["Leak","Cache"]\n[16,116,216,316,416]'
	same "$(mlpd-heap --leaks --base-snapshot 2 -f json t | jq -c '.compared, [.leaks[].class]')" $'[2,3,4]\n["Leak"]'
	holds "$(mlpd-heap --leaks --class Saw t)" 'No class keeps growing.'
}

@test "--fail-above judges a snapshot, or its growth" {
	run -0 mlpd-heap --snapshot 0 --fail-above live-count:Payload=0 "$TRACE"
	run -4 mlpd-heap --fail-above live-count:Payload=299 "$TRACE"
	run -0 mlpd-heap --list --fail-above live-bytes=47496 --fail-above 'retained-bytes:Work.*y=24024' "$TRACE"
	run -4 mlpd-heap --list --fail-above retained-bytes:Registry=24023 "$TRACE"
	run -0 mlpd-heap --base-snapshot 2 --fail-above live-bytes:Payload=+50% "$TRACE"
	run -4 mlpd-heap --leaks --base-snapshot 2 --fail-above retained-bytes:Payload=+49% "$TRACE"
	{ classes Other && snapshot 5 <<<'100 a 16'; } | trace 17 >base
	run -4 mlpd-heap --diff base --fail-above live-count:Payload=+299 "$TRACE"
	run -1 mlpd-heap --fail-above live-count:Paylod=0 "$TRACE"
	holds "$output" "the nearest names are 'Work.Payload'"
	run -2 mlpd-heap --fail-above live-bytes=+5% "$TRACE"
	holds "$output" '--diff BASE or --base-snapshot N'
}

@test "names stay text in every format" {
	{ classes '\u001b[2J<b>\";x\n' && snapshot 5 <<<'100 a 16' && snapshot 6 <<<'100 a 24'; } | trace 17 >t
	for options in '' --leaks '--paths=*' --base-snapshot=0 -f{json,folded,svg,html,heapsnapshot}; do
		mlpd-heap -q ${options:+"$options"} t >out
		grep -q '2J' out
		run -1 grep $'\e' out
	done
	same "$(mlpd-heap -f json t | jq -c '.classes[0].class')" '"\u001b[2J<b>\";x\n"'
	same "$(mlpd-heap -f folded t)" '[no recorded root];�[2J<b>":x� 24'
	mlpd-heap -f svg t | xmllint --noout -
	run -1 grep -F '2J<b>' <(mlpd-heap -f html t)
}

@test "each mistake is named" {
	while IFS='|' read -r status options message; do
		# shellcheck disable=SC2086 # a list of words
		run "-$status" mlpd-heap $options "$TRACE"
		holds "$output" "$message"
	done <<-EOF
		1|--snapshot 5|there is no snapshot 5, only 0 to 4
		1|--paths Paylod|the nearest names are 'Work.Payload'
		1|--paths Payload --snapshot 0|snapshot 0 has no object of that class
		1|--diff $DATA/v17-alloc.mlpd.gz|v17-alloc.mlpd.gz: no heap snapshots: the trace holds allocations,
		2|--snapshot -1|takes a number from 0
		2|-n many|takes a number of rows
		2|--stack Grow|work with mlpd-stack --of live-bytes
		2|--list --leaks|only one of
		2|--leaks -f svg|work with -f text and json
		2|--base-snapshot 0 -f heapsnapshot|cannot show a comparison
		2|--paths A --base-snapshot 0|looks at one snapshot
		2|--title T|works with -f svg and html
		2|$TRACE|give one FILE
	EOF
}

@test "the names of fields show in paths, JSON and DevTools, after a filter or a conversion too" {
	local named=$DATA/agent/fields.mlpd.gz command
	for command in mlpd-cat 'mlpd-filter --type heap' 'mlpd-cat --data-version 15'; do
		$command -q "$named" >t
		same "$(fields --snapshot 0 --paths InEither --paths InThreadStatic t)" 'Fields.holder > Holder.first > InEither
Fields.holder > Holder.second > InEither
Fields.perThread [thread-static field of Main] > InThreadStatic'
	done
	mlpd-heap --paths Listener -f json t | jq_true '.paths[0] | .root == "[static field of Fields]"
		and .steps[0].held_by == "Fields.Changed" and .steps[-2].calls == "Listener.OnOpen"'
	mlpd-heap -f heapsnapshot t | jq_true '["Fields.plain", "inherited", "outer.inner.item"] - .strings == []'
}
