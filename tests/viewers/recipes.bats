#!/usr/bin/env bats
# The recipes of mlpd(7), taken from the page and run with the real programs.
load helpers

recipes() {
	sed -n '/^\.SH RECIPES/,/^\.SH EXIT/p' "$ROOT/man/mlpd.7"
}

# recipe HEADING: runs the examples under that heading.
recipe() {
	recipes | awk -v heading=".SS $1" '
		/^\.S[SH]/ { wanted = $0 == heading }
		/^\.EE/ { example = 0 }
		wanted && example
		/^\.EX/ { example = 1 }' | plain >recipe.sh
	[[ -s recipe.sh ]] && HOME=$PWD sh -e recipe.sh
}

# given TRACE FILE
given() {
	gzip -dc "$DATA/$1.mlpd.gz" >"$2"
}

@test "every recipe has a test" {
	same "$(recipes | sed -n 's/^\.SS //p' | sort)" \
		"$(sed -n 's/^\t*\(run -[0-9] \)\?recipe "\([^"]*\)".*/\2/p' "$BATS_TEST_FILENAME" | sort -u)"
}

@test "one thread's flame graph has that thread's methods and no other's" {
	given v17-sample app.mlpd
	recipe "One thread's flame graph"
	holds "$(head -c 20 main.html | tr '[:upper:]' '[:lower:]')" '<!doctype html'
	grep -qF 'Work.Native:Burn ()' main.html
	run -1 grep -E '(Alpha|Beta|Gamma)Leaf' main.html
}

@test "the cut is the second around the longest pause, whichever thread collects" {
	# The pause of thread 2 is the longest, from 5.0 s to 5.2 s. The first has no start.
	trace 17 <<-'EOF' | mlpd-cat -o app.mlpd
		name a Before
		name b Within
		name c After
		900000000 3 gc_phase "phase":"restarted","generation":0
		1000000000 1 gc_phase "phase":"stopping","generation":0
		1100000000 1 gc_phase "phase":"restarted","generation":0
		4400000000 1 enter a
		4499999999 1 leave a
		4500000000 1 enter b
		5699999999 1 leave b
		5700000000 1 enter c
		5800000000 1 leave c
		5000000000 2 gc_phase "phase":"stopping","generation":1
		5200000000 2 gc_phase "phase":"restarted","generation":1
		5100000000 3 gc_phase "phase":"stopping","generation":0
		5250000000 3 gc_phase "phase":"restarted","generation":0
	EOF
	recipe "The second around the longest pause"
	same "$(mlpd-stack -q pause.mlpd)" 'Within 1199999999'
	same "$(jq -c '[.traceEvents[].name | select(IN("Before", "Within", "After"))] | unique' pause.json)" \
		'["Within"]'
}

@test "a real trace's longest pause is cut out too, and a trace without one is refused" {
	given v17-alloc app.mlpd
	recipe "The second around the longest pause"
	same "$(mlpd-stack -q --of alloc-count pause.mlpd | leaves | jq '.["Work.Small"]')" 1000
	jq_true '.traceEvents | length > 0' pause.json
	rm pause.*
	given v17-sample app.mlpd
	run ! recipe "The second around the longest pause"
	holds "$output" 'no pause'
	[[ ! -e pause.mlpd ]]
}

@test "before and after shows the growth" {
	given v17-alloc before.mlpd
	mlpd-cat --resolve before.mlpd |
		jq -c 'if .type == "alloc" and .class_name == "Work.Small" then .size += 1024 else . end' |
		mlpd-cat -o after.mlpd
	recipe "Before and after" >table
	same "$(awk '$1 ~ /B$/ { print $1, $6 }' table)" '1000kB Work.Small'
	grep -qF 'Work.Allocs:MakeSmall ()' change.html
}

@test "the gate passes the same program, and fails one that allocates more" {
	build() {
		mkdir -p "$1"
		echo "class Bench { static object kept; static void Main () {
			for (int i = 0; i < $2; i++) kept = new Bench (); } }" >"$1/bench.cs"
		mcs -warn:0 "$1/bench.cs"
	}
	build main 10000
	cp -r main change
	run -0 recipe "A gate in CI"
	same "$(grep -c '^mlpd-report: ok ' <<<"$output")" 3
	build change 12000
	run -4 recipe "A gate in CI"
	holds "$output" 'FAIL alloc-bytes=+5%'
	grep -Eq '^ +160000 +192000 +\+32000 +\+20.0% Bench$' <<<"$output"
}

@test "jq ranks the classes" {
	given v17-alloc app.mlpd
	recipe "Questions in jq" >ranks
	same "$(wc -l <ranks) $(head -n 1 ranks)" '10 4194432 Work.Cell[]'
	grep -qx '24000 Work.Small' ranks
}

@test "DuckDB adds up every allocation, in old and new traces" {
	for name in v02-alloc v17-calls; do
		given $name app.mlpd
		recipe "Questions in SQL" >rows
		same "$(head -n 1 rows)" second,name,objects,bytes
		same "$(awk -F, '{ n += $(NF - 1); bytes += $NF } END { print n, bytes }' rows)" \
			"$(jq -r '.allocations | "\(.count) \(.bytes)"' "$DATA/$name.expect.json")"
	done
	grep -q '^0,Main,' rows
}

@test "a fleet of many versions becomes one profile" {
	mkdir fleet
	for version in 04 06 10 11 12 13 15 16 17; do
		given "v$version-sample" "fleet/host $version.mlpd"
	done
	recipe "A fleet's traces in one profile" >table
	mlpd-stack -q fleet/*.mlpd >stacks
	holds "$(<table)" "of $(total stacks) total"
	same "$(awk '/Work.Cpu:AlphaLeaf/ { print $1 }' table)" \
		"$(leaves stacks | jq '.["Work.Cpu:AlphaLeaf (int)"]')"
}

@test "the leak of a real program is found, with what holds it and where it was made" {
	mcs -unsafe -warn:0 -out:app.exe "$ROOT/tests/programs/Workload.cs"
	recipe "Finding a leak" >printed
	holds "$(grep -m1 '^Work' printed)" Work.Payload
	holds "$(<printed)" $'14,400 bytes (100.0%):\n                    Work.Leak.Root'
	holds "$(<leak.svg)" 'Work.Leak:Grow ()'
	holds "$(<leak.svg)" '14,400 bytes'
	run -1 grep -F Work.Entry leak.svg
}

@test "the native leak is found under the method that made it" {
	cc -O2 -shared -fPIC -o libwork.so "$ROOT/tests/programs/work.c"
	mcs -unsafe -optimize+ -out:app.exe "$ROOT/tests/programs/Native.cs"
	run -0 recipe "A native leak"
	same "$(awk '/Leaked/ { getline; print $2, $6, $NF }' <<<"$output")" '1000000 Native:Leak new_inner'
	grep -q 'Native:Leak' leaks.html
}

@test "a server's slow request is found, and its helper's time is under the endpoints" {
	mcs -optimize+ -warn:0 -out:server.exe "$ROOT/tests/programs/Spans.cs" "$ROOT/lib/span/Mlpd.cs"
	recipe "The slow requests of a server" >printed
	grep -A2 '^Slowest spans' printed | grep -q "waiting  *--span 'GET /orders' --began-at"
	grep -qF 'Time running and waiting' slow.html
	grep -qF '[span] GET /export' endpoints.html
}

@test "a game's three hitches are told apart, and drawn against its other frames" {
	mcs -optimize+ -warn:0 -out:game.exe "$ROOT/tests/programs/Hitches.cs"
	recipe "The slow frames of a game" >printed
	grep -A4 '^Slowest spans' printed >slowest
	holds "$(<slowest)" ' GC pause '
	holds "$(<slowest)" ' waiting '
	grep -qF Game:FindPath hitches.html
	grep -qF Game:LoadAsset hitches.html
}
