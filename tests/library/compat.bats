#!/usr/bin/env bats
# What earlier releases printed and took, kept in compat/. libmlpd(3) makes the promise.
# bats file_tags=sweep
load ../helpers

COMPAT=$ROOT/tests/compat

commands() {
	grep -h '^[0-9]' "$COMPAT"/commands-*.txt
}

@test "the JSON Lines of each release still give the same trace" {
	for lines in "$COMPAT"/events-*.jsonl; do
		mlpd-cat -f mlpd "$lines" | cmp - "${lines%.jsonl}.mlpd"
	done
}

@test "each key and value that a release printed is still printed" {
	for lines in "$COMPAT"/events-*.jsonl; do
		mlpd-cat --resolve "${lines%.jsonl}.mlpd" >now
		same "$(wc -l <now)" "$(wc -l <"$lines")"
		jq -nc --slurpfile old "$lines" --slurpfile new now '$old | tostream
			| select(length == 2) | select(.[0] as $path | .[1] != ($new | getpath($path)))' >changed
		empty "$(<changed)"
	done
}

@test "the kept JSON Lines have every kind of event" {
	same "$(cat "$COMPAT"/events-*.jsonl | jq -r '"MLPD_" + (.type | ascii_upcase)' | sort -u)" \
		"$(sed -n '/^enum mlpd_kind {/,/^}/s/^\t\(MLPD_[A-Z_]*\) .*/\1/p' "$ROOT/lib/mlpd_events.h" | sort)"
}

@test "the command lines of each release still work" {
	local name wanted part command
	for name in alloc calls sample killed; do
		cp "$DATA/v17-$name.mlpd.gz" $name.mlpd
	done
	cp "$DATA/v17-heapshot.mlpd.gz" heap.mlpd
	cp "$COMPAT/by-hand-0.1.jsonl" by-hand.jsonl
	cp "$COMPAT/report-0.1.json" report.json
	cp "$DATA/v12-sample.mlpd.gz" sample12.mlpd
	cp "$DATA/v13-coverage.mlpd.gz" coverage.mlpd
	cp "$DATA/agent/native.mlpd.gz" native.mlpd
	cp "$DATA/agent/lines.mlpd.gz" lines.mlpd
	cp "$ROOT/tests/programs/Lines.cs" .
	while IFS='|' read -r wanted part command; do
		status=0
		bash -eo pipefail -c "$command" </dev/null >printed 2>&1 || status=$?
		same "$command: $status" "$command: $wanted"
		grep -qF -- "$part" printed || same "$command: $(head -c 2000 printed)" "$part"
	done < <(commands)
}

@test "the kept command lines have every option" {
	local tool
	for tool in $(tools); do
		"$tool" --complete - | sed 1d
	done | sort -u >offered
	holds "$(<offered)" --fail-above
	empty "$(commands | cut -d'|' -f3- | grep -Eo -- '--[a-z-]+' | sort -u | comm -13 - offered)"
}
