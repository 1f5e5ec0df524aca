#!/usr/bin/env bats
# A filter and its complement add up to the whole, on real traces. TRACES may name another folder.
# shellcheck disable=SC2317,SC2154 # `each` calls the functions and sets their variables
# bats file_tags=sweep
load ../helpers

# Runs a tool for which a cut trace and an empty result are both fine.
lenient() {
	local status=0
	"$@" -q 2>errors || status=$?
	((status == 0 || status == 3)) || grep -Eq 'nothing is selected|holds|idle|up to 0|no thread matches' errors
}

weights() {
	jq -r '(select(.samples.total > 0) | "samples"), (select(.calls.total > 0) | "call-time"),
		(select(.allocations.count > 0) | "alloc-bytes")' "$expect"
}

# adds_up WEIGHT OPTION COMPLEMENT VALUE...: the first half from the file, the second through pipes.
adds_up() {
	local value stack=(mlpd-stack --by-thread --wrappers --of "$1")
	lenient "${stack[@]}" "$trace" >whole
	[[ -s whole ]]
	for value in "${@:4}"; do
		lenient "${stack[@]}" "$2" "$value" "$trace" >first
		# shellcheck disable=SC2002 # the pipe is what is tested
		cat "$trace" | lenient mlpd-filter "$3" "$value" >part
		lenient "${stack[@]}" <part >second
		merged first second | diff - whole >difference || { head -c 2000 difference && false; }
	done
}

# The times of events at those fractions of the file, where much is going on.
cuts() {
	if ! lenient mlpd-cat "$trace" | grep -E '^\{"type":"(enter|leave|alloc|sample)"' >busy; then
		[[ -z $(weights) ]] || fault "no calls, allocations or samples were read from $trace"
		return 0
	fi
	awk -F '[:,]' -v n="$(wc -l <busy)" -v list="${CUTS:-0.3 0.8}" \
		'BEGIN { split(list, at, " "); for (i in at) wanted[int(n * at[i]) + 1] } NR in wanted { print $4 "ns" }' busy
}

@test "--to and --from add up" {
	check() {
		local weight cuts
		mapfile -t cuts < <(cuts)
		for weight in $(weights); do
			adds_up "$weight" --to --from "${cuts[@]}"
		done
	}
	each '*' check
}

@test "so do calls, but for those open at the cut" {
	check() {
		local cut
		for cut in $(cuts); do
			lenient mlpd-stack --of calls --wrappers --by-thread "$trace" >whole
			lenient mlpd-stack --of calls --wrappers --by-thread --to "$cut" "$trace" >first
			lenient mlpd-filter --from "$cut" "$trace" >part
			lenient mlpd-stack --of calls --wrappers --by-thread part >second
			lenient mlpd-filter --to "$cut" "$trace" >part
			same "$(($(total first second) - $(total whole)))" \
				"$(mlpd-cat part | grep -c "^{\"type\":\"leave\",\"time\":${cut%ns},")"
			sed 's/ \([0-9]*\)$/ -\1/' whole >negated
			awk '{ n = $NF; $NF = ""; sum[$0] += n }
				END { for (s in sum) if (sum[s] != 0 && sum[s] != 1) { print s, sum[s]; exit 1 } }' first second negated
		done
	}
	each 'v*-calls*' check
}

@test "--thread and --not-thread add up" {
	check() {
		local weight
		for weight in $(weights); do
			adds_up "$weight" --thread --not-thread alpha
			[[ $weight != call-time ]] || same "$(cut -d';' -f1 first | uniq)" '[alpha]'
		done
	}
	each 'v*' check
}

@test "--stack gives just the lines with that method, and --not-stack the others" {
	check() {
		local weight method='Work.Calls:Middle ()'
		for weight in call-time calls alloc-bytes throws lock-wait; do
			[[ $weight != alloc-bytes ]] || method='Work.Program:Main (string[])'
			# Versions 2 and 3 cannot mark frames as context.
			[[ $weight != calls || $trace != *v0[23]-* ]] || continue
			adds_up "$weight" --stack --not-stack "$method"
			grep -F "$method" whole | cmp - first
		done
	}
	each 'v*-calls*' check
}

@test "without their calls, allocations keep their stacks" {
	check() {
		local weight
		mlpd-filter --not-type call -o part "$trace"
		same "$(mlpd-cat part | grep -c '"type":"enter"')" 0
		for weight in alloc-bytes throws lock-wait; do
			same "$(mlpd-stack --wrappers --of "$weight" part)" "$(mlpd-stack --wrappers --of "$weight" "$trace")"
		done
	}
	each 'v*-calls*' check
}

@test "counters have the same values in a window as in the whole" {
	values() {
		mlpd-cat --resolve "$1" | grep '^{"type":"counter_values"' |
			jq -sc 'sort_by(.time) | reduce .[].values[] as $v ({}; .["\($v.index)"] = $v.value)' | jq -S .
	}
	check() {
		local from
		from=$(mlpd-cat "$trace" | jq -s '[.[] | select(.type == "counter_values").time] | sort | .[length / 2 | floor]')
		mlpd-filter --type counter --from "${from}ns" -o part "$trace"
		values "$trace" >whole
		(($(jq length whole) > 10))
		same "$(values part)" "$(<whole)"
	}
	each 'v*-counters*' check
}

@test "a snapshot stays whole, with its roots and moves" {
	heap() {
		mlpd-cat "$1" | jq -c 'select(.type | test("^heap_|^roots$|^gc_moves$")) | del(.time)'
	}
	check() {
		local start
		start=$(mlpd-cat "$trace" | jq -s 'foreach .[] as $e (0; if $e.type == "heap_start" then $e.time else . end;
			select($e.type == "heap_object"))' | uniq | sed -n 3p)
		mlpd-filter --to "$((start + 1))ns" -o first "$trace"
		mlpd-filter --from "$((start + 1))ns" -o second "$trace"
		cat <(heap first) <(heap second) | sort | cmp - <(heap "$trace" | sort)
		mlpd-filter --type heap --time "${start}ns-$((start + 1))ns" -o one "$trace"
		heap one >events
		same "$(grep -c '"heap_object".*"size":[1-9]' events)" "$(jq '.heapshots[2].count' "$expect")"
		[[ $trace == *v02-* ]] || grep -q '"type":"roots"' events
		[[ $trace != *v11-* ]] || grep -q '"type":"gc_moves"' events
	}
	each 'v*-heapshot*' check
}

@test "with no option nothing changes" {
	check() {
		mlpd-filter "$trace" | cmp - <(gzip -dc "$trace")
	}
	each 'v*-calls*' check
}
