#!/usr/bin/env bats
# Converted traces in Mono's own mprof-report, against figures that come from outside this project.
load helpers

# The lines of its call and allocation reports that an expect file covers, without the times.
wanted_lines() {
	jq -r '(.calls // empty | "Total calls: \(.total)", (.methods | to_entries[] | "\(.value) \(.key)")),
		(.allocations // empty | "Total memory allocated: \(.bytes) bytes in \(.count) objects",
			(.classes | to_entries[] | "\(.value.bytes) \(.value.count) \(.key)"))' "$1"
}

got_lines() {
	sed -E '/^Method call summary/,/^Total calls/s/^ *[0-9]+ +[0-9]+ +//
		/^Allocation summary/,/^Total memory/s/^ *([0-9]+) +([0-9]+) +[0-9]+ /\1 \2 /' "$1"
}

@test "it finds the expected calls and allocations in every version, in files and on standard input" {
	for trace in "$DATA"/v*-{calls,alloc}*.mlpd.gz; do
		wanted_lines "${trace%.mlpd.gz}.expect.json" >wanted
		(($(wc -l <wanted) > 10))
		for version in {2..17}; do
			# In its own version a trace stays as it is, and it cannot read these two.
			[[ $version:$trace != @(14:*-early*|17:*-32bit*) ]] || continue
			echo "$trace to $version"
			mlpd-cat -q --data-version "$version" -o converted.mlpd.gz "$trace"
			mprof_report --verbose --reports=call,alloc converted.mlpd.gz >printed 2>&1
			empty "$(grep -Fxvf <(got_lines printed) wanted)"
			empty "$(grep -E 'unmatched|unhandled' printed)"
			gzip -dc converted.mlpd.gz | mprof_report --verbose --reports=call,alloc - | cmp - printed
		done
	done
}

@test "it finds the expected snapshots, and their roots where they have the new addresses" {
	for trace in "$DATA"/v*-heapshot*.mlpd.gz; do
		wanted=$(jq -r '.heapshots[] | "\(.bytes) \(.count)"' "${trace%.mlpd.gz}.expect.json")
		for version in 2 3 12 13 15 16 17; do
			echo "$trace to $version"
			mlpd-cat -q --data-version "$version" "$trace" | mprof_report --traces --reports=heapshot - >printed
			same "$(sed -En 's/.* size: ([1-9][0-9]*), object count: ([0-9]+).*/\1 \2/p' printed)" "$wanted"
		done
		same "$(grep -c 'object count: .* roots: [1-9]' printed)" 5
	done
}

@test "it counts the expected samples" {
	for trace in "$DATA"/v*-sample*.mlpd.gz; do
		wanted=$(jq .samples.total "${trace%.mlpd.gz}.expect.json")
		for version in 4 6 11 13 15 17; do
			echo "$trace to $version"
			mlpd-cat -q --data-version "$version" "$trace" | mprof_report --reports=sample - >printed
			same "$(awk '/^\t(Unm|M)anaged hits:/ { sum += $3 } END { print sum }' printed)" "$wanted"
		done
	done
}

@test "it reads all reports to the end, past unloads, counters and coverage" {
	for name in v07-extras v11-extras-mono4.4 v13-coverage v17-extras; do
		wanted=$(mlpd-cat "$DATA/$name.mlpd.gz" | grep -c '"type":"throw"')
		for version in {2..16}; do
			echo "$name to $version"
			mlpd-cat -q --data-version "$version" "$DATA/$name.mlpd.gz" | mprof_report - >printed 2>errors
			empty "$(<errors)"
			holds "$(<printed)" "Throws: $wanted"$'\n'
		done
	done
}
