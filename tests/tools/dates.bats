#!/usr/bin/env bats
# Windows by the calendar, and --last.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

# A zone of one hour east, and two in summer, which needs no zone files.
export TZ=CET-1CEST,M3.5.0,M10.5.0/3

# hourly START HOURS: a sample at the start and after each hour, in a method named by that count.
hourly() {
	local hour
	for ((hour = 0; hour <= $2; hour++)); do
		printf 'name %x h%d\n' $((hour + 1)) $hour
		printf '%d 1 sample "ips":[],"frames":["0x%x"]\n' $((hour * 3600000000000)) $((hour + 1))
	done | trace 17 | sed "1s/}\$/,\"start_ms\":$(date -d "$1" +%s)000}/"
}

# hours OPTION...: the hours that are selected in t.
hours() {
	stack "$@" | sed 's/^h//; s/ .*//' | sort -n | xargs
}

@test "a date or a time of day is local, unless it has a zone" {
	hourly 2026-12-24T00:00+01:00 6 >t
	same "$(hours --from 2026-12-24T03:00 --to '2026-12-24 05:00')" '3 4'
	same "$(hours --from 3:00 --to 04:00:00.001)" '3 4'
	same "$(hours --from 03:00Z)" '4 5 6'
	same "$(hours --to 2026-12-23T20:30-0500)" '0 1 2'
	same "$(hours --from 06:30+05:30 --to 3.5h)" '2 3'
	same "$(hours --from 2026-12-24 --to 2026-12-25)" '0 1 2 3 4 5 6'
}

@test "a time of day is the latest in the trace, or else the nearest, and a window may pass midnight" {
	hourly 2026-12-24T00:00+01:00 60 >t
	same "$(hours --from 03:00 --to 04:30)" '51 52'
	same "$(hours --from 23:00 --to 01:00)" '47 48'
	hourly 2026-12-24T03:00+01:00 2 >t
	same "$(hours --from 02:55 --to 03:05)" 0
	run -1 mlpd-stack --from 06:00 t
	holds "$output" 'runs from 2026-12-24T03:00:00+0100 to 2026-12-24T05:00:00+0100'
}

@test "a time of day follows the change to summer time" {
	hourly 2026-03-29T00:00+01:00 4 >t
	same "$(hours --from 01:00 --to 04:00)" '1 2'
}

@test "one window picks from several traces, each by its own date" {
	hourly 2026-12-24T01:00+01:00 1 >early
	hourly 2026-12-24T03:00+01:00 2 >t
	same "$(mlpd-stack -q --from 02:30 --to 04:30 early t)" $'h0 1\nh1 1'
}

@test "--last keeps the end, from a pipe too, and a later window means the same dates" {
	hourly 2026-12-24T00:00+01:00 6 >t
	same "$(hours --last 90m)" '5 6'
	same "$(mlpd-cat -f mlpd t | mlpd-filter --last 2h | mlpd-stack -q --to 05:30)" $'h4 1\nh5 1'
	same "$(hours --last 100h)" '0 1 2 3 4 5 6'
}

@test "a real trace is selected by its date as by its own clock" {
	local trace=$DATA/agent/lines.mlpd.gz start
	start=$(mlpd-cat "$trace" | sed -n 1p | jq .start_ms)
	same "$(mlpd-stack -q --from "$(date -d "@$(((start + 100) / 1000)).$(printf %03d $(((start + 100) % 1000)))" +%FT%T.%N)" "$trace")" \
		"$(mlpd-stack -q --from 100ms "$trace")"
}

@test "a wrong date, or a trace without one, gets a message" {
	local wrong
	hourly 2026-12-24T00:00+01:00 1 >t
	for wrong in 24:00 3:0 03:00:60 03:00pm 2026-02-30 2026-13-01 2026-12-24T 2026-12-24T03 1969-01-01 03:00+1 :; do
		run -2 mlpd-stack --from $wrong t
		holds "$output" 'not a time of day such as 03:00'
	done
	run -2 mlpd-stack --from 2026-12-25 --to 2026-12-24 t
	run -2 mlpd-stack --last 1s --from 1s t
	echo 'name a Run' | trace 17 >t
	run -1 mlpd-stack --from 03:00 t
	holds "$output" 'does not record its date'
}
