#!/usr/bin/env bats
# What Mono does differently on Windows.
load ../helpers

@test "a sample from Windows is a millisecond of wall time, whatever the options say" {
	for options in sample sample=50 sample-real=5000; do
		trace 17 "log:$options" <<-'EOF' | sed '1s/}$/,"os":"windows"}/' >t
			0 0 jit "method":"0xa","address":"0x1000","size":16,"name":"A"
			1000000 1 sample "ips":["0x1000"],"frames":["0xa"]
			2000000 1 sample "ips":["0x1000"],"frames":["0xa"]
			3000000 1 sample "ips":["0x1000"],"frames":["0xa"]
		EOF
		same "$(stack --of sample-time)" 'A 3000000'
		same "$(mlpd-report -f json t | jq .sample.counted_ns)" 3000000
		same "$(mlpd-to-pprof --of sample-time t | zcat | grep -aoE 'cpu|wall' | sort -u)" wall
		same "$(mlpd-to-chrome t | jq -c '[.traceEvents[] | select(.cat == "sample").ts]')" '[1000,4000]'
	done
}

# overflow UPTIME_MS [HZ]: JSON Lines with the times that Mono on Windows would have read, given the
# machine's uptime at time zero. Bash's arithmetic wraps as Mono's does.
overflow() {
	local uptime_ms=$1 hz=${2:-10000000} line before after time_us ticks
	local first=$((uptime_ms * hz / 1000))
	local zero=$((first * 1000000000 / hz))
	while IFS= read -r line; do
		if [[ $line == *'"type":"header"'* ]]; then
			jq -c --arg zero "$(printf %u "$zero")" '.time_zero = $zero |
				if .data_version > 12 then .os = "windows" else . end |
				if .start_ns then .start_ns = $zero else . end' <<<"$line"
			continue
		fi
		before=${line%%'"time":'*} after=${line#*'"time":'} time_us=$((${after%%,*} / 1000))
		ticks=$((first + time_us * hz / 1000000))
		echo "$before\"time\":$((ticks * 1000000000 / hz - zero)),${after#*,}"
	done
}

# In whole milliseconds. The second thread's events reach the file last, and one precedes time zero.
program() {
	awk '$1 != "name" { $1 = $1 "000000" } 1' <<-'EOF' | sed 's/^0000000/0/' | trace "$1"
		name a A
		name b B
		0 1 class_load "class":"0x30","name":"C"
		1 1 enter a
		10 1 enter b
		20 1 monitor "phase":"contention","object":"0x8"
		90 1 monitor "phase":"acquired","object":"0x8"
		100 1 leave b
		110 1 enter b
		111 1 leave b
		200 1 leave a
		210 1 heap_start
		210 1 heap_object "object":"0x80","class":"0x30","vtable":"0x30","size":24,"references":[]
		210 1 heap_end
		-20 2 enter b
		15 2 gc_phase "phase":"stopping","generation":0
		95 2 gc_phase "phase":"restarted","generation":0
		150 2 leave b
	EOF
}

analyses() {
	mlpd-report -q --reports=call,gc,monitor,slowest "$1"
	mlpd-stack -q --of call-time --by-thread "$1"
	mlpd-stack -q --of lock-wait <"$1"
	mlpd-stack -q --of call-time --from 30ms --to 120ms "$1"
	mlpd-filter --from 30ms --to 120ms "$1" | mlpd-stack -q --of call-time --to 105ms
	mlpd-to-pprof -q --of call-time "$1" | cksum
	mlpd-to-chrome -q "$1"
	mlpd-heap -q --list -f json "$1"
	mlpd-cat -q --data-version 14 "$1" | mlpd-stack -q --of call-time
}

@test "every analysis repairs a clock that wraps or passes zero, and a copy keeps it" {
	for version in 12 17; do
		program "$version" | overflow 100000 | mlpd-cat -o plain.mlpd
		analyses plain.mlpd >wanted
		grep -qxF 'A;B 70000000' wanted
		# A wrap, one before time zero, no event at all, zero passed, and a later wrap.
		for uptime_ms in 922300 922340 1000000 1844600 2766950; do
			program "$version" | overflow "$uptime_ms" | mlpd-cat -o t.mlpd
			analyses t.mlpd | diff wanted -
			mlpd-cat t.mlpd | mlpd-cat -f mlpd | cmp - t.mlpd
			mlpd-filter t.mlpd | cmp - t.mlpd
		done
	done
}

@test "a clock that passes zero just before time zero is repaired" {
	program 17 | overflow 100000 | mlpd-cat -o plain.mlpd
	program 17 | overflow 1844680 | mlpd-cat -o t.mlpd
	diff <(analyses plain.mlpd) <(analyses t.mlpd)
}

@test "each of several joined traces has a clock of its own" {
	{ program 17 | overflow 100000 && program 17 | overflow 922300 && program 17 | overflow 1844600; } | mlpd-cat -o t.mlpd
	same "$(gzip <t.mlpd | mlpd-stack -q --of call-time)" $'A 324000000\nA;B 273000000\nB 510000000'
}

# An hour and a half, with a call every 50 s.
long_run() {
	{
		echo 'name a A' && echo 'name b B' && echo '0 1 enter a'
		for ((s = 50; s < 5400; s += 50)); do
			echo "${s}000000000 1 enter b" && echo "${s}250000000 1 leave b"
		done
		echo '5400000000000 1 leave a'
	} | trace 17
}

@test "a run of several periods keeps its length" {
	long_run | overflow 1000 >t
	same "$(mlpd-stack --of call-time t 2>&1)" $'A 5373250000000\nA;B 26750000000'
	mlpd-filter --from 4000 t | mlpd-stack --of call-time >got
	same "$(total got)" 1400000000000
}

@test "the period of another counter is recognized, or estimated with a note" {
	# At this frequency the clock wraps after 644.172 s.
	program 17 | overflow 644120 14318180 >t
	run -0 mlpd-stack --of lock-wait t
	[[ $output =~ ^'A;B '([0-9]+)$ ]]
	((BASH_REMATCH[1] > 69999900 && BASH_REMATCH[1] < 70000100))

	# At this one it wraps after 3953.438 s, 33 ms after the nearest event. Both threads can
	# lose twice that.
	program 17 | overflow 3953386 2333000 >t
	run -0 --separate-stderr mlpd-stack --of call-time t
	holds "${stderr-}" 'the clock overflowed, as on Windows, and its period had to be estimated'
	(($(total <<<"$output") >= 369000000 - 2 * 2 * 33000000 && $(total <<<"$output") <= 369000000))
}
