#!/usr/bin/env bats
# --diff and --fail-above, in mlpd-report.
load ../helpers

ALLOC=$DATA/v17-alloc.mlpd.gz
HEAP=$DATA/v17-heapshot.mlpd.gz

# gate STATUS LIMIT OPTION...: leaves the verdicts in $output.
gate() {
	run "-$1" mlpd-report -o /dev/null --fail-above "${@:2}"
}

# allocs NAME=BYTES...: a trace with one object of each class.
allocs() {
	local id=0
	for pair; do
		id=$((id + 1))
		echo "0 1 class_load \"class\":\"0x$id\",\"name\":\"${pair%=*}\""
		echo "1 1 alloc \"class\":\"0x$id\",\"object\":\"0x${id}0\",\"size\":${pair#*=}"
	done | trace 13
}

@test "a figure at its limit passes, and one above it gives status 4" {
	allocs A=1024 N.B=512 >t
	gate 0 alloc-bytes=1.5k t
	same "$output" 'mlpd-report: ok alloc-bytes=1.5k: 1536 bytes is within the limit of 1536 bytes'
	gate 4 alloc-bytes=1535 --fail-above alloc-count=2 --fail-above ALLOC-BYTES:B=511 -q t
	same "$output" 'mlpd-report: FAIL alloc-bytes=1535: 1536 bytes is above the limit of 1535 bytes
mlpd-report: FAIL ALLOC-BYTES:B=511: 512 bytes is above the limit of 511 bytes'
	local ns
	ns=$(mlpd-report -f json "$ALLOC" | jq .gc.pause_max_ns)
	gate 0 "gc-pause-max=${ns}ns" --reports=header "$ALLOC"
	gate 4 "gc-pause-max=$((ns - 1))ns" --reports=header "$ALLOC"
}

@test "a class is matched by the usual rule, and one that was never loaded does not pass" {
	gate 4 live-count:Payload=0 "$HEAP"
	holds "$output" ': 300 is above'
	gate 0 'alloc-count:Box<*>=50' "$ALLOC"
	holds "$output" ': 50 is within'
	gate 0 live-count:Small=0 "$HEAP"
	gate 1 live-count:Paylod=0 "$HEAP"
	holds "$output" "UNKNOWN live-count:Paylod=0: no class matches 'Paylod'; the nearest names are 'Work.Payload'"
	gate 4 throws:Oops=11 "$ALLOC"
	gate 1 throws:Oops=0 "$HEAP"
	holds "$output" 'the class of 12 of them is unknown'
}

@test "a recorded zero passes, and what was not recorded fails" {
	for case in '17 log' '17 log:nodefaults,exception' '17 mlpd:sample' '15 log:legacy' '13 log:sample'; do
		trace "${case% *}" "${case#* }" </dev/null >t
		gate 0 throws=0 t
	done
	for case in '17 log:nodefaults' '17 log:legacy,noexception' '17 mlpd:paused' '15 log:sample' '17 '; do
		trace "${case% *}" "${case#* }" </dev/null >t
		gate 1 throws=0 t
		holds "$output" 'UNKNOWN throws=0: the trace has no throws; record with mlpd-record'
	done
	trace 17 log:nodefaults </dev/null >t
	for metric in $(mlpd-report --list-metrics | grep -o '^[a-z0-9-]*'); do
		gate 1 "$metric=1000000000" t
	done
	gate 0 alloc-count=0 --from 1.2 "$ALLOC" --thread 'Profiler Writer'
	gate 1 throws=0 --type alloc "$ALLOC"
	gate 1 alloc-count=1000000 "$ALLOC" "$HEAP"
	holds "$output" 'one of the traces has no allocations'
}

@test "4 outranks 3, and 1 outranks 4" {
	gate 3 calls=1000000000 "$DATA/v17-killed.mlpd.gz"
	gate 4 calls=1 "$DATA/v17-killed.mlpd.gz"
	gate 1 calls=1 --fail-above alloc-count=1 "$ALLOC"
	same "$(cut -d ' ' -f 2 <<<"$output" | xargs)" 'UNKNOWN FAIL'
}

@test "a limit with a plus is growth over the base" {
	allocs A=1000 >before
	allocs A=1000 B=50 >after
	mlpd-report -o before.json before
	for base in before before.json; do
		gate 0 alloc-bytes=+5% --diff $base after
		holds "$output" 'within the limit of 1050 bytes; the base has 1000 bytes'
		gate 4 alloc-bytes=+4.99% --diff $base after
		gate 0 alloc-bytes=+50 --diff $base after
		gate 4 alloc-count:B=+100% --diff $base after
	done
	gate 1 alloc-bytes=+5% --diff "$HEAP" after
	holds "$output" 'in the base, the trace has no allocations'
	mlpd-report --reports=gc -o gc.json before
	gate 1 alloc-bytes=+5% --diff gc.json after
	holds "$output" 'the saved report has no alloc section'
}

@test "a bad limit is wrong usage, and says what would do" {
	while IFS='|' read -r limit words; do
		gate 2 "$limit" "$ALLOC"
		holds "$output" "$words"
	done <<-'EOF'
		alloc=1|--fail-above takes samples,
		alloc-bytes|write METRIC=LIMIT
		alloc-bytes:=1|write METRIC=LIMIT
		alloc-bytes=16ms|a size such as
		alloc-bytes=99999999999999G|a size such as
		alloc-bytes=1,5k|not a comma
		alloc-bytes=5%|with its plus
		alloc-bytes=+5%|add --diff BASE
		throws=1.5|a whole number
		gc-pause-max=1MiB|not a duration
		gc-pause-max=-1|not negative
		gc-count:A=1|takes no class
	EOF
	holds "$(on_terminal mlpd-report --list-metrics)" 'live-count[:CLASS]'
}

@test "--diff shows what grew and shrank, against a trace or a saved report in any form" {
	allocs Same=8 Gone=16 Grown=100 Shrunk=100 >before
	allocs Shrunk=75 Grown=300 New=24 Same=8 >after
	mlpd-report --diff before after >wanted
	same "$(sed -n '/^Changes in alloc-bytes/,/^$/p' wanted | xargs -L1)" 'Changes in alloc-bytes
Base Now Change % Name
100 300 +200 +200.0% Grown
0 24 +24 new New
16 0 -16 -100.0% Gone
100 75 -25 -25.0% Shrunk'
	same "$(mlpd-report -n 1 --diff before after | grep -Eo 'Grown|New|Gone|Shrunk' | head -n 2 | xargs)" 'Grown Shrunk'
	mlpd-report -o before.json.gz before
	mlpd-report --diff before.json.gz after | cmp - wanted
	gzip -dc before.json.gz | jq -cS . | mlpd-report --diff - after | cmp - wanted
	mlpd-report --diff <(mlpd-cat -f mlpd before) after | cmp - wanted
	mlpd-report --diff before -o after.json after
	same "$(jq -c '.diff[] | select(.name == "alloc-bytes") | [.base, .value, .change]' after.json)" '[224,407,183]'
	same "$(mlpd-report -f json --diff after.json after | jq -c '.diff | map(.change) | unique')" '[0]'
}

@test "a bad base is refused by name" {
	mlpd-report -o good.json "$ALLOC"
	head -c 2000 good.json >cut.json
	run -1 mlpd-report --diff cut.json "$ALLOC"
	holds "$output" 'cut.json: line '
	jq '.mlpd_report = 2' good.json >later.json
	run -1 mlpd-report --diff later.json "$ALLOC"
	holds "$output" 'another schema'
	jq '.alloc.bytes = "many"' good.json >odd.json
	gate 1 alloc-bytes=+5% --diff odd.json "$ALLOC"
	run -1 mlpd-report --diff good.json --diff "$ALLOC" "$ALLOC"
	holds "$output" 'must be the only base'
	run -1 mlpd-report --diff missing "$ALLOC"
	holds "$output" 'missing: cannot open'
	run -1 mlpd-report --reports=alloc --diff "$HEAP" "$ALLOC"
	holds "$output" 'nothing to compare'
}

@test "what a filter has dropped is not a recorded zero" {
	mlpd-filter --not-type alloc "$ALLOC" | mlpd-filter --from 0 -o t
	gate 1 alloc-bytes=1 t
	holds "$output" UNKNOWN
	gate 0 gc-count=100 t
}
