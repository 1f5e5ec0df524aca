#!/usr/bin/env bats
# --rotate, --keep, --last and --trigger on a real Mono, against a service's own counts.
# shellcheck disable=SC2154 # `run` sets the output
load agent

# counts FILE...: requests, entries, throws and frames, in the order in which Ledger prints them.
counts() {
	mlpd-report -q -f json -n 0 "$@" | jq -r '
		def total(rows; wanted): [rows[]? | select(.name | test(wanted)) | .count // .calls // .throws] | add // 0;
		[total(.latency.spans; "^request$"), total(.alloc.classes; "^Entry$"),
		 total(.exception.classes; "FormatException"), total(.call.methods; "Ledger:Frame")] | join(" ")'
}

# figure FILTER FILE...
figure() {
	mlpd-report -q -f json -n 0 "${@:2}" | jq -cr "$1"
}

# summed FUNCTION ARGUMENT...: adds up, column by column, what it prints for each of the parts.
summed() {
	local part
	for part in part.*; do "$@" "$part"; done |
		awk '{ for (i = 1; i <= NF; i++) sum[i] += $i } END { for (i = 1; i <= NF; i++) printf "%s%.0f", (i > 1 ? " " : ""), sum[i] }'
}

files() {
	echo "$#"
}

@test "rotated files add up to the program's own counts, alone and together" {
	local part totals='[.sample.total, .gc.pauses, .gc.pause_total_ns, (.heapshot.snapshots | length)] | join(" ")'
	local compiled='.counters.counters[] | select(.name == "Methods JITted using mono JIT").value'
	mlpd-record -q --cpu=1000 --alloc --lines --calls='Ledger:Frame*' --calls='Ledger:Main*' --heapshot=700ms \
		--rotate 400ms -o part.%n.mlpd "$MONO" "$(program Ledger)" 2000 >printed
	(($(files part.*) >= 4))
	same "$(counts part.*)" "$(<printed)"
	same "$(summed counts | cut -d' ' -f2-)" "$(cut -d' ' -f2- printed)"
	same "$(summed figure "$totals")" "$(figure "$totals" part.*)"

	# In any order, from a pipe and through a filter, they are one process.
	same "$(figure .processes part.*)" 1
	mlpd-report -q -n 0 --reports=latency,call,gc,counters,alloc part.* >together
	# shellcheck disable=SC2046 # the names are plain
	mlpd-report -q -n 0 --reports=latency,call,gc,counters,alloc $(printf '%s\n' part.* | tac) | cmp - together
	cat part.* | mlpd-report -q -n 0 --reports=latency,call,gc,counters,alloc | cmp - together
	same "$(mlpd-filter --from 0 part.* | mlpd-cat | grep -c '"type":"header"\|mlpd:\(part\|resume\|continued\)')" 1
	same "$(figure '.latency.spans[] | select(.name == "session") | [.count, .max_ns > 1.5e9]' part.*)" '[1,true]'
	mlpd-heap -q --leaks part.* >/dev/null
	holds "$(mlpd-heap -q --paths Kept part.*)" Ledger.archive

	# A later file has every name, the open call and the open span, and Mono's own reader agrees.
	for part in $(printf '%s\n' part.* | tail -3 | head -2); do
		cp "$part" t
		weights alloc-count --lines --by-span >stacks
		same "$(grep -c 'unknown\|0x[0-9a-f]\{6,\}' stacks)" 0
		holds "$(grep 'Ledger.Post Ledger.cs\|Ledger:Post Ledger.cs' stacks)" '[span] request'
		holds "$(<stacks)" '[span] session;[span] frame;'
		holds "$(weights call-time)" 'Main;Ledger:Frame'
		holds "$(report --reports=alloc)" "$(mlpd-report --reports=alloc t | grep 'Total memory')"
	done
	same "$(figure "$compiled" "$(printf '%s\n' part.* | tail -1)")" "$(figure "$compiled" part.*)"

	rm part.000003.mlpd
	run -0 --separate-stderr mlpd-report --reports=gc part.*
	holds "$stderr" 'part 4 does not go on where the part before it ends'
}

@test "--keep removes the oldest files of this recording, and no other file" {
	echo earlier >part.000002.mlpd
	run -0 mlpd-record --alloc --rotate 100KiB --keep 1500KiB -o part.%n.mlpd "$MONO" "$(program Ledger)" 2000
	[[ $output =~ \ to\ part\.\*\.mlpd\ \([0-9]+\ files,\ .*older\ removed\) ]]
	same "$(<part.000002.mlpd)" earlier
	rm part.000002.mlpd
	[[ ! -e part.000001.mlpd ]]
	within "$(cat part.* | wc -c)" 400000 1536000
	same "$(figure .processes part.*)" 1

	mlpd-record -q --rotate 200ms --keep 600ms -o app.mlpd.gz "$MONO" "$(program Ledger)" 2000
	within "$(files app.??????????????.0000??.mlpd.gz)" 2 5
	gzip -t app.*
	holds "$(mlpd-stack app.*)" Ledger:Post

	mlpd-record -q --cpu=1000 --rotate 500ms --duration 1400ms --keep 100ms -o stopped.mlpd "$MONO" "$(program Ledger)" 2200
	holds "$(mlpd-stack stopped.*)" Ledger:Post
}

@test "a full disk loses the rest of a file, and the recording goes on when there is room" {
	mkdir disk
	# shellcheck disable=SC2016 # for the inner shell
	run -125 unshare -rm bash -c '
		mount -t tmpfs -o size=16m none disk || exit
		(until [[ -s disk/part.000002.mlpd ]]; do sleep 0.05; done
		 cat /dev/zero >disk/filler 2>/dev/null; sleep 1.5; rm disk/filler) &
		mlpd-record --rotate 500ms -o disk/part.%n.mlpd "$@"
		status=$?
		cp disk/part.* .
		exit $status' - "$MONO" "$(program Ledger)" 4500
	same "$(grep -c 'No space left on device; events are lost until a new file can be written' <<<"$output")" 1
	holds "$output" 'recording again'
	grep -Eq '^[0-9]+ [0-9]+ [0-9]+ [0-9]+$' <<<"$output"
	run -0 --separate-stderr mlpd-stack part.*
	holds "$stderr" 'does not go on where the part before it ends'
	holds "$(mlpd-stack "$(printf '%s\n' part.* | tail -2 | head -1)")" Ledger:Post
}

@test "--last keeps the end of a program that is killed, and writes a file at SIGUSR1" {
	local recorder ledger
	ledger=$(program Ledger)
	mlpd-record --cpu=1000 --last 600ms -o t "$MONO" "$ledger" 3000 kill >printed 2>said 3>&- &
	recorder=$!
	until [[ -s said ]]; do sleep 0.05; done
	sleep 1.5
	same "$(ls)" $'printed\nsaid'
	kill -USR1 "$recorder"
	wait "$recorder" || same $? 137
	holds "$(<said)" 'got SIGUSR1; wrote t.'
	holds "$(<said)" 'wrote the latest to t'
	holds "$(mlpd-stack t.??????????????.000001)" Ledger:Post
	holds "$(weights samples --by-span)" '[span] request;'
	within "$(mlpd-report --reports=summary -f json t | jq '.summary.duration_ns / 1e6 | floor')" 600 1600
	within "$(counts t | cut -d' ' -f1)" 1 "$(($(cut -d' ' -f1 printed) * 2 / 3))"
}

@test "a trigger writes the slow span, and waits for the least gap without losing the next" {
	local ended='[.latency.slowest[] | select(.name == "slow" and (.open | not))] | length'
	run -0 mlpd-record --last 3s --trigger latency-max:slow=300ms -o slow.%n.mlpd \
		"$MONO" "$(program Ledger)" 3800 500 500 500
	same "$(grep -c 'ms is above latency-max:slow=300ms; wrote slow.00000[12].mlpd' <<<"$output")" 2
	same "$(echo slow.*)" 'slow.000001.mlpd slow.000002.mlpd slow.000003.mlpd'
	within "$(figure "$ended" slow.000001.mlpd)" 1 2
	same "$(figure "$ended" slow.000002.mlpd)" 3
}

# The program runs on well past the slow span, since the longer span around it would be named instead.
@test "a span that is longer than the memory is still named" {
	run -0 mlpd-record --last 100ms --trigger latency-max:slow=300ms -o a.%p.mlpd "$MONO" "$(program Ledger)" 3000 400
	holds "$output" ', and longer than --last keeps; wrote a.'
	run -0 mlpd-report --reports=latency a.[0-9]*.000001.mlpd
	grep -Eq '^\s+1 .* slow$' <<<"$output" || holds "$output" 'began earlier: slow, of '
}

@test "a pause or a recorded call is a trigger too, and a name that nothing has is reported" {
	run -0 mlpd-record --last 1m --trigger gc-pause-max=1us --trigger latency-max:nothing=1ms \
		--trigger latency-max:frame=1h -o pause.mlpd \
		"$MONO" "$(program Ledger)" 1200
	same "$(grep -c 'is above gc-pause-max=1us' <<<"$output")" 1
	same "$(grep -o '[^ ]* measured nothing' <<<"$output")" 'latency-max:nothing=1ms measured nothing'
	run -0 mlpd-record --calls='Ledger:Frame*' --last 1m --trigger latency-max:Ledger.Frame=390ms -o call.mlpd \
		"$MONO" "$(program Ledger)" 900 300
	same "$(grep -c 'is above latency-max:Ledger.Frame=390ms' <<<"$output")" 1
}

@test "options of a long recording that cannot work are refused before the program runs" {
	local options message
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086 # several words
		run -2 mlpd-record $options -- touch ran
		holds "$output" "$message"
	done <<-'END'
		--rotate 100M|write m for minutes, or MiB for a size
		--rotate 0|the shortest time is 100ms
		--rotate 1m --keep 2GiBs|not a size
		--rotate soon|not a duration
		--keep 1h|needs --rotate or --last
		--rotate 1m --last 5s|give one
		--rotate 1m -o -|must name a regular file
		--last 5s -o /dev/null|must name a regular file
		--rotate 1m --coverage|counts the whole run
		--last 5s --data-version 12|convert its files with mlpd-cat
		--last 5s --paused|always records
		--trigger gc-pause-max=5ms|needs --last
		--last 5s --trigger latency-p99=5ms|latency-max
		--last 5s --trigger gc-pause-max=+5%|must be a duration
	END
	empty "$(ls)"
}
