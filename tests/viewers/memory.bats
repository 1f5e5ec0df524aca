#!/usr/bin/env bats
# mlpd-heap's outputs in Chromium: the Memory panel of DevTools, and the flame graph page.
load helpers

# agrees TRACE: the panel finds its own dominators, and must come to our figures for every class.
agrees() {
	mlpd-heap -o t.heapsnapshot "$DATA/$1.mlpd.gz"
	drive memory t.heapsnapshot Work.Registry >seen
	holds "$(jq -r .shown seen)" '24.0 kB'
	same "$(jq '.classes[] | select(.class == "Work.Registry").retained_bytes' seen)" 24024
	same "$(jq -Sc '.classes | sort_by(.class)[]' seen)" \
		"$(mlpd-heap -f json "$DATA/$1.mlpd.gz" | jq -Sc '.classes | sort_by(.class)[] | del(.unrooted_count)')"
}

@test "the Memory panel shows our retained sizes, and the static field that holds the leak" {
	agrees v17-heapshot
	holds "$(jq -r .retainer seen)" '[static field of Work.Leak]'
}

@test "the Memory panel has the objects that no recorded root reaches too" {
	agrees v13-heapshot
}

@test "the page of a heap has no threads, and tells what a class retains" {
	mlpd-heap -o page.html "$DATA/v17-heapshot.mlpd.gz"
	run -0 drive flame page.html <<<$'count #thread:visible, #by-thread:visible\nprint footer\nhover 2 10'
	same "${lines[0]}" 0
	holds "${lines[1]}" 'those that it alone keeps alive'
	holds "${lines[2]}" 'Work.Registry Objects of a class Total 24,024 bytes'
}
