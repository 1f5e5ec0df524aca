# What every test file loads. `make check` sets MLPD_BIN and MLPD_UNITS to the build under test.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT DATA=$ROOT/tests/data UNITS=${MLPD_UNITS:-$ROOT/.build/unit}
export PATH=${MLPD_BIN:-$ROOT/bin}:$PATH LC_ALL=C

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ ! -e $BATS_TEST_TMPDIR.faults ]] || { cat "$BATS_TEST_TMPDIR.faults" && return 1; }
}

# fault MESSAGE: fails the test even from inside "$(...)", whose status is lost.
fault() {
	echo "$1" >>"$BATS_TEST_TMPDIR.faults"
	return 1
}

# same GOT WANTED: refuses two empty values, which is what two failed commands give.
same() {
	[[ -n $1$2 ]] || fault 'same: both values are empty; if that is right, use "empty"' || return
	[[ $1 == "$2" ]] && return
	printf 'got:\n%s\nwanted:\n%s\n' "$1" "$2" >&2
	return 1
}

# empty GOT
empty() {
	[[ -z $1 ]] && return
	printf 'got:\n%s\nwanted nothing\n' "$1" >&2
	return 1
}

# holds TEXT PART
holds() {
	[[ $1 == *"$2"* ]] && return
	printf 'got:\n%s\nwhich lacks:\n%s\n' "$1" "$2" >&2
	return 1
}

# jq_true ARGUMENTS...: as jq -e, which in jq 1.6 also succeeds when there is no input.
jq_true() {
	local result
	result=$(jq -e "$@") && [[ -n $result ]]
}

# stack OPTION...: the folded stacks of the trace t.
stack() {
	mlpd-stack -q "$@" t
}

# total [FILE]: the sum of the weights of folded stacks.
total() {
	awk '{ sum += $NF } END { printf "%.0f\n", sum }' "$@"
}

# merged [FILE]...: adds folded stacks up by stack.
merged() {
	awk '{ n = $NF; sub(/ [0-9]+$/, ""); sum[$0] += n }
		END { for (s in sum) printf "%s %.0f\n", s, sum[s] }' "$@" | sort
}

# leaves [FILE]: the weight of each leaf of folded stacks, as a JSON object.
leaves() {
	sed 's/.*;//' "$@" | jq -Rn 'reduce (inputs | capture("(?<leaf>.*) (?<n>[0-9]+)$")) as $line
		({}; .[$line.leaf] += ($line.n | tonumber))'
}

# trace VERSION [ARGS]: JSON Lines from lines of "TIME THREAD TYPE [KEYS...]", to make a case by hand.
# "name N" in place of an event names method 0xN after the rest of the line. ARGS are the
# profiler's options.
trace() {
	echo "{\"type\":\"header\",\"data_version\":$1,\"time_zero\":1000000${2:+,\"args\":\"$2\"}}"
	awk '
		function after(words, text) {
			for (text = $0; words--;) sub(/^[ \t]*[^ \t]*[ \t]*/, "", text)
			return text
		}
		$1 == "name" {
			printf "{\"type\":\"jit\",\"time\":0,\"thread\":\"0x0\",\"method\":\"0x%s\",\"name\":\"%s\"}\n", $2, after(2)
			next
		}
		{
			keys = $3 ~ /^(enter|leave|unwind)$/ ? "\"method\":\"0x" $4 "\"" : after(3)
			printf "{\"type\":\"%s\",\"time\":%s,\"thread\":\"0x%s\"%s}\n", $3, $1, $2, keys == "" ? "" : "," keys
		}'
}

TRACES=${TRACES:-$DATA}

# each GLOB FUNCTION: calls it with $trace and $expect set, for at least one trace.
each() {
	local failed=0 tried=0
	for trace in "$TRACES"/$1.mlpd.gz; do
		expect=${trace%.mlpd.gz}.expect.json
		[[ -e $expect ]] || continue
		((++tried))
		# In the background, as `set -e` does not hold inside a condition.
		"$2" &
		wait $! || { echo "in $trace" && failed=1; }
	done
	((tried)) || fault "no trace with an expect file matches $1"
	return $failed
}

# eventually COMMAND...: waits for a background process to get there, whose messages may be in `said`.
eventually() {
	local tries
	for ((tries = 0; tries < 1200; tries++)); do
		"$@" 2>/dev/null && return
		sleep 0.05
	done
	echo "never true: $*" >&2
	[[ ! -e said ]] || cat said >&2
	return 1
}

on_terminal() {
	script -qec "$*" /dev/null </dev/null
}

# Mono's own reader, which can hang.
mprof_report() {
	timeout 60 mprof-report "$@"
}

# The names of all tools.
tools() {
	basename -s .c "$ROOT"/bin/mlpd-*.c
}

# plain PAGE...: the source of a manual without the escapes that its examples need.
plain() {
	sed 's/\\-/-/g; s/\\&//g; s/\\(aq/'"'"'/g; s/\\e/\\/g' "$@"
}

# display PAGE HEADING: the first display under that heading, as plain text.
display() {
	sed -n "/^\\.S[HS] $2\$/,/^\\.EE/p" "$1" | sed '1,/^\.EX/d; $d' | plain -
}
