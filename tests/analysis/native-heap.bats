#!/usr/bin/env bats
# The native heap in the tools that read traces. tests/agent/native.bats records it.
load ../helpers

WEIGHTS=(native-bytes native-count native-leaked native-peak native-temporary)

# heap: JSON Lines from lines of "TIME THREAD malloc ADDRESS SIZE METHOD", "TIME THREAD free ADDRESS"
# and those that `trace` takes. Methods a, b and c are called A, B and C.
heap() {
	{
		printf 'name %s\n' 'a [native] A' 'b [native] B' 'c [native] C'
		echo '0 1 class_load "class":"0x8","name":"[native] malloc"'
		echo '0 1 vtable_load "vtable":"0x18","class":"0x8"'
		sed -E 's/ malloc (\w+) (\w+) (\w+)/ alloc "vtable":"0x18","object":"0x\1","size":\2,"frames":["0x\3"]/
			s/ free (\w+)/ finalize_end "object":"0x\1"/'
	} | trace 17
}

# by WEIGHT [OPTION]...: on one line.
by() {
	mlpd-stack -q --of "$@" | sed 's/\[native\] //' | paste -sd,
}

# Thread 2 comes first in the file, though it frees what thread 1 allocates.
example() {
	heap <<-'EOF'
		25 2 free 100
		26 2 malloc 100 7 c
		60 2 free 200
		70 2 free 999990
		10 1 malloc 100 1000 a
		20 1 malloc 200 500 b
		30 1 malloc 300 40 b
		31 1 free 300
		40 1 malloc 400 2 a
	EOF
}

@test "frees are matched in time order, whichever thread and place in the file they have" {
	example >t
	same "$(by native-bytes t)" 'A 1002,B 540,C 7'
	same "$(by native-count t)" 'A 2,B 2,C 1'
	same "$(by native-leaked t)" 'A 2,C 7'
	same "$(by native-peak t)" 'A 1000,B 500'
	same "$(by native-temporary t)" 'B 1'
	same "$(cat t t | by native-peak)" 'A 2000,B 1000'
}

@test "a block keeps its fate when its free, its successor or the peak is not selected" {
	example >t
	same "$(by native-leaked --thread 0x1 t)" 'A 2'
	same "$(mlpd-filter --to 27ns t | by native-leaked)" 'C 7'
	same "$(mlpd-filter --from 15ns t | mlpd-filter --stack '*B' | by native-peak)" 'B 500'
	run -1 mlpd-stack --of native-temporary --to 27ns t
	holds "$output" 'none of the selected part'"'"'s native allocations was temporary'
	run -1 mlpd-stack --of native-peak --from 26ns t
	holds "$output" "live at the process's peak"
	same "$(mlpd-filter --thread 0x2 t | mlpd-cat | jq -sc 'map(select(.type == "finalize_end"))')" '[]'
}

@test "an allocation at a live address ends the block that was there, in a part too" {
	printf '%s\n' '1 1 malloc 100 10 a' '2 1 malloc 200 1 a' '3 1 malloc 100 20 b' | heap >t
	same "$(by native-leaked t)" 'A 1,B 20'
	same "$(mlpd-filter --stack '*A' t | by native-leaked)" 'A 1'
}

@test "managed objects and finalizers stay apart from native blocks" {
	heap >t <<-'EOF'
		0 1 class_load "class":"0x50","name":"Thing"
		0 1 vtable_load "vtable":"0x58","class":"0x50"
		1 1 malloc 100 10 a
		2 1 alloc "vtable":"0x58","object":"0x800","size":16
		3 1 finalize_start "object":"0x800"
		4 1 finalize_end "object":"0x800"
		5 1 free 100
	EOF
	same "$(by alloc-bytes t)" '[no stack];Thing 16'
	same "$(by native-temporary t)" 'A 1'
	objects() { mlpd-filter "$@" t | mlpd-cat | jq -r '.object // empty' | paste -sd' '; }
	same "$(objects --type native)" '0x100 0x100'
	same "$(objects --not-type native)" '0x800 0x800 0x800'
	same "$(objects --type alloc)" 0x800
	same "$(objects --class '[native] malloc')" '0x100 0x100'
}

# bats test_tags=sweep
@test "on a real trace, a part and the rest add up in all five weights" {
	local real=$DATA/agent/native.mlpd.gz weight cut part rest
	mlpd-cat "$real" | awk -F '[:,]' '$2 == "\"alloc\"" { print $4 }' | sort -n >alloc-times
	cut=$(sed -n "$(($(wc -l <alloc-times) * 3 / 4 + 1))p" alloc-times)ns
	for weight in "${WEIGHTS[@]}"; do
		mlpd-stack --of "$weight" "$real" | merged >"whole.$weight"
		[[ -s whole.$weight ]]
	done
	while read -r part rest; do
		mlpd-filter "$part" -o part "$real"
		mlpd-filter "$rest" -o rest <"$real"
		for weight in "${WEIGHTS[@]}"; do
			mlpd-stack -q --of "$weight" part rest | merged | cmp - "whole.$weight"
		done
	done <<-EOF
		--to=$cut --from=$cut
		--thread=Main --not-thread=Main
		--stack=Native:Outer --not-stack=Native:Outer
	EOF
}

@test "the report has the same figures, compares them and sets limits on them" {
	example >t
	same "$(mlpd-report -f json t | jq -c '.native | [.bytes, .count, .leaked_bytes, .peak_bytes, .temporary_count]')" \
		'[1549,5,9,1500,1]'
	holds "$(mlpd-report --reports=native "$DATA/agent/native.mlpd.gz")" \
		'20000        20000         20          0 Native:Leak () > [native] new_inner'
	holds "$(mlpd-report --reports=native -n 0 "$DATA/agent/native.mlpd.gz")" \
		'396000       1980       1979 Native:Global () > System.Runtime.InteropServices.Marshal:AllocHGlobal'
	run -0 mlpd-report --fail-above native-leaked=9 t
	run -4 mlpd-report --fail-above native-peak=1k t
	run -1 mlpd-report --fail-above native-leaked=9 "$DATA/v17-sample.mlpd.gz"
	example | sed '/finalize_end.*0x200/d' >worse
	run -4 mlpd-report --diff t --fail-above native-leaked=+5% worse
	mlpd-report --reports=native --diff t worse | grep -E '\+500 .*\[native\] B'
}

@test "the timeline has the native heap as a counter" {
	example | mlpd-to-chrome >t.json
	same "$(jq -c '[.traceEvents[] | select(.name == "Native heap (bytes)") | .args[]]' t.json)" '[1500,9]'
}

@test "a data version without frees does not call everything a leak" {
	example | mlpd-cat -q --data-version 12 -o t
	same "$(by native-bytes t)" 'A 1002,B 540,C 7'
	run -1 mlpd-stack --of native-leaked t
	holds "$output" 'no native frees'
	run -1 mlpd-report --fail-above native-leaked=1G t
	example | mlpd-cat -q --data-version 13 -o t
	same "$(by native-leaked t)" 'A 2,C 7'
}
