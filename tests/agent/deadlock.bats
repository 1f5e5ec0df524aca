#!/usr/bin/env bats
# A deadlock on a real Mono, recorded until the program is killed.
load helpers

@test "a recorded deadlock fails a limit on the longest wait, and both threads are named" {
	local exe recorder
	exe=$(program Deadlock)
	mlpd-record -q -o t "$MONO" "$exe" >printed 2>said 3>&- &
	recorder=$!
	eventually grep -q stuck printed
	kill -TERM "$recorder"
	wait "$recorder" || same $? 143

	run -4 --separate-stderr mlpd-report -f json --short-names --fail-above lock-wait-max=100ms t
	holds "${stderr-}" '[deposit] in Deadlock:Transfer'
	holds "${stderr-}" '[withdrawal] in Deadlock:Transfer'
	same "$(jq -c '[.monitor.still_waiting[].thread] | sort' <<<"$output")" '["deposit","withdrawal"]'
	same "$(stack --of lock-wait | leaves | jq '.["[still waiting]"]')" \
		"$(jq '[.monitor.still_waiting[].wait_ns] | add' <<<"$output")"
}
