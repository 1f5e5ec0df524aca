# For the tests that load the agent themselves. Traces are called t unless a test says otherwise.
load helpers

# Where the runtime under test is installed.
prefix() {
	realpath "$(dirname "$(realpath "$(command -v "$MONO")")")/.."
}

# profiled OPTIONS MONO_ARGUMENTS...: a hang becomes a failure.
profiled() {
	timeout -k 5 120 "$MONO" --profile="mlpd:$1" "${@:2}"
}

# record OPTIONS PROGRAM [ARGUMENT]...: into t, with the program's output in `printed`.
# The agent must have nothing to say, but for the notes on samples that a busy machine can cause.
record() {
	local exe
	exe=$(program "$2")
	profiled "$1,output=t" "$exe" "${@:3}" >printed 2>said || { cat said >&2 && return 1; }
	empty "$(sed -E '/ samples (have no stack: their|were not taken afresh)/d' said)"
}

# weights WEIGHT [OPTION]...: the folded stacks of t. Damage or a dropped event is a failure.
weights() {
	if ! mlpd-stack --short-names --of "$@" t 2>notes || [[ $(<notes) == *'had to drop'* ]]; then
		fault "weights $*: $(<notes)"
	fi
}

# of NAME... <STACKS: the weight of each of those leaves, on one line.
of() {
	leaves | jq -r '[$ARGS.positional[] as $name | .[$name] // 0] | join(" ")' --args "$@"
}

# under FRAMES <STACKS: the weight of the stacks that hold this text.
under() {
	awk -v frames="$1" 'index($0, frames) { sum += $NF } END { printf "%.0f\n", sum }'
}

# events TYPES JQ_PROGRAM: runs it on an array of the events of t whose type matches TYPES.
events() {
	mlpd-cat --resolve t | sed -En "/^\\{\"type\":\"($1)\"/p" | jq -scr "$2"
}

# number TYPES
number() {
	events "$1" length
}

# snapshots CLASS: how many of its objects each heap snapshot of t holds.
snapshots() {
	mlpd-cat --resolve t | awk -v class="\"class_name\":\"$1\"" '
		/^\{"type":"heap_start"/ { count = 0 }
		/^\{"type":"heap_object"/ && index($0, class) && !/"size":0,/ { count++ }
		/^\{"type":"heap_end"/ { printf "%s%d", taken++ ? " " : "", count }'
}

# within GOT LEAST MOST
within() {
	awk -v got="$1" -v least="$2" -v most="$3" \
		'BEGIN { exit !(got != "" && got + 0 >= least && got + 0 <= most) }' && return
	echo "got $1, wanted from $2 to $3" >&2
	return 1
}

# report OPTION...: what Mono's own reader makes of t.
report() {
	mprof_report "$@" t
}
