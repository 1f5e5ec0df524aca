#!/usr/bin/env bats
# Real traces against figures that come from outside this project. TRACES may name another folder.
# shellcheck disable=SC2317,SC2154 # `each` calls the functions and sets their variables
# bats file_tags=sweep
load ../helpers

# Runs a tool on the trace, which ends with status 3 exactly if the trace is cut.
tool() {
	local status=0 wanted=0
	"$@" -q "$trace" 2>errors || status=$?
	! grep -q '"truncated": *true' "$expect" || wanted=3
	same "$status" "$wanted"
}

# weighs WEIGHT TOTAL [LEAVES]: LEAVES is a jq path into the expect file.
weighs() {
	(($2 > 0)) || return 0
	tool mlpd-stack --of "$1" --wrappers --idle >stacks
	same "$(total stacks)" "$2"
	sort -c stacks
	[[ -n ${3-} ]] || return 0
	same "$(leaves stacks | jq -c --slurpfile e "$expect" \
		". as \$got | \$e[0] | $3 // {} | with_entries(select(.value != \$got[.key | gsub(\";\"; \":\")]))")" '{}'
}

@test "mlpd-stack gives the expected calls, allocations, throws and samples" {
	check() {
		local totals calls count bytes throws samples
		totals=$(jq -r '[.calls.total, .allocations.count, .allocations.bytes, .exceptions.throws,
			.samples.total] | map(. // 0) | @tsv' "$expect")
		read -r calls count bytes throws samples <<<"$totals"
		weighs calls "$calls" .calls.methods
		weighs alloc-count "$count" '(.allocations.classes | map_values(.count))'
		weighs alloc-bytes "$bytes" '(.allocations.classes | map_values(.bytes))'
		weighs throws "$throws"
		weighs samples "$samples" .samples.methods
	}
	each '*' check
}

@test "mlpd-cat gives the other expected figures" {
	check() {
		tool mlpd-cat --resolve >all
		grep -Ev '^\{"type":"(enter|leave|alloc|class_load|vtable_load|symbol|root[a-z_]*)"' all >events
		jq -rs --slurpfile expect "$expect" -f "$ROOT/tests/figures.jq" events >differences
		empty "$(<differences)"
	}
	each '*' check
}

@test "mlpd-report gives every expected figure" {
	check() {
		tool mlpd-report -f json >report
		jq -r --slurpfile expect "$expect" -f "$ROOT/tests/report.jq" report >differences
		empty "$(<differences)"
	}
	each '*' check
}

@test "a trace comes back byte for byte, directly and through JSON Lines" {
	check() {
		[[ $trace != *killed* ]] || return 0
		gzip -dc "$trace" >plain
		mlpd-cat -f mlpd "$trace" | cmp - plain
		mlpd-cat "$trace" | mlpd-cat -f mlpd | cmp - plain
	}
	each '*' check
}

@test "a killed process gives its whole buffers, one message and status 3" {
	check() {
		tool mlpd-cat -f mlpd >whole
		same "$(wc -l <errors)" 1
		holds "$(<errors)" "$trace: byte "
		{ gzip -dc "$trace" 2>/dev/null || true; } >plain
		cmp -n "$(wc -c <whole)" whole plain
		mlpd-cat whole >/dev/null

		# What is left over is less than the buffer that begins there.
		local left length
		left=$(($(wc -c <plain) - $(wc -c <whole)))
		length=$(od -An -tu4 -j $(($(wc -c <whole) + 4)) -N4 plain)
		((left < 48 + length))

		tool mlpd-stack --by-thread >/dev/null
		same "$(wc -l <errors)" 1
	}
	each '*killed' check
}

@test "samples fall 3:2:1 on the leaves, under their threads, and idle ones are left out" {
	check() {
		local version
		version=$(jq .data_version "$expect")
		tool mlpd-stack --short-names --by-thread >stacks
		awk -v version="$version" '
			function near(n, share) { return n / leaves > share - 0.05 && n / leaves < share + 0.05 }
			{ all += $NF }
			/Cpu:AlphaLeaf [0-9]+$/ { a += $NF; strays += !/^\[alpha\];/ }
			/Cpu:BetaLeaf [0-9]+$/ { b += $NF; strays += !/^\[beta "quoted": back\\slash\];/ }
			/Cpu:GammaLeaf [0-9]+$/ { c += $NF; strays += !/^\[γάμμα 線程\];/ }
			/Native:Burn/ { burn += $NF }
			/Leaf;Cpu:[A-Za-z]*Leaf/ { doubled++ }
			!/^\[unknown thread\];/ { known++ }
			END {
				leaves = a + b + c
				print a, b, c, "and", burn, "of", all
				exit !(near(a, 1 / 2) && near(b, 1 / 3) && near(c, 1 / 6) && !doubled &&
					(version < 6 || leaves + burn > 0.9 * all) &&
					(version < 11 ? !known : !strays))
			}' stacks
	}
	each 'v*-sample*' check
}

@test "three threads that share an id are told apart" {
	check() {
		tool mlpd-stack --of calls --short-names --by-thread >stacks
		same "$(sed -En 's/;.*;Cpu:([A-Za-z]*Leaf) [0-9]+$/ \1/p' stacks | uniq)" \
			'[alpha] AlphaLeaf
[beta "quoted": back\slash] BetaLeaf
[γάμμα 線程] GammaLeaf'
	}
	each 'v*-calls*' check
}

@test "allocations, throws and lock waits have the same stacks from backtraces as from calls" {
	check() {
		tool mlpd-stack --of alloc-count --short-names >stacks
		same "$(grep 'SiteA.*;Small ' stacks | total) $(grep 'SiteB.*;Small ' stacks | total)" '700 300'
		tool mlpd-stack --of throws --short-names >stacks
		same "$(grep 'Catcher;Throws:PassThrough;Throws:WithFinally;Throws:Thrower' stacks | total)" 10
		tool mlpd-stack --of lock-wait --short-names >stacks
		local waited
		waited=$(grep WaitForIt stacks | total)
		((waited > 60000000 && waited < 120000000))
	}
	each 'v*-calls*' check
	each 'v*-alloc*' check
}

@test "a pipe and JSON Lines give the same stacks as the file" {
	check() {
		mlpd-stack -q --by-thread "$trace" >wanted
		gzip -dc "$trace" | mlpd-stack -q --by-thread | cmp - wanted
		mlpd-cat --resolve "$trace" | mlpd-stack -q --by-thread | cmp - wanted
	}
	each 'v?[147]-sample*' check
	each 'v?[27]-calls' check
}

@test "mlpd-json(5) has every type, key and word that is printed for the test traces" {
	local trace
	# Without their digits few lines differ, and jq has little to parse.
	for trace in "$DATA"/*.mlpd.gz; do
		mlpd-cat -q --resolve "$trace" || (($? == 3))
	done | awk '{ shape = $0; gsub(/0x[0-9a-f]*|[0-9]+/, "", shape) } !seen[shape]++' >lines
	jq -r '.. | objects | keys[],
		(.type, .kind, .phase, .source, .section, .unit, .variance, .variant | strings)' lines |
		sort -u >printed
	holds "$(cat printed)" frame_names
	holds "$(cat printed)" coverage_statement
	grep -oE '[a-z0-9_]+' "$ROOT/man/mlpd-json.5" | sort -u >documented
	empty "$(comm -23 printed documented)"
}
