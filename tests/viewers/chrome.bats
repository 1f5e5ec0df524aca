#!/usr/bin/env bats
# mlpd-to-chrome in the trace engine of Chrome's DevTools and in speedscope.
load helpers

# Each of these three lists the slices of a file as sorted lines of "TRACK|ROOT|...|LEAF".
written() {
	jq -r '(.traceEvents | map(select(.name == "thread_name") | {"\(.tid)": .args.name}) | add) as $names
		| foreach .traceEvents[] as $e ([];
			if $e.ph == "B" then . + [$e.name] elif $e.ph == "E" then .[:-1] else . end;
			select($e.ph == "B") | [$names["\($e.tid)"]] + . | join("|"))' "$1" | sort
}

in_devtools() {
	drive devtools "$1" >entries || return
	jq -r 'select(.instant | not) | [.track] + .path | join("|")' entries | sort
}

in_speedscope() {
	drive speedscope "$1" seen.json || return
	jq -r '.shared.frames as $frames | .profiles[]
		| (.name | capture("\\(pid [0-9]+\\), (?<track>.*) \\(tid [0-9]+\\)$").track) as $track
		| foreach .events[] as $e ([];
			if $e.type == "O" then . + [$frames[$e.frame].name] else .[:-1] end;
			select($e.type == "O") | [$track] + . | join("|"))' seen.json | sort
}

# shows VIEWER ARGUMENT...: the viewer has every slice where it was written. Leaves them in ./shown.
shows() {
	mlpd-to-chrome -q --short-names -o timeline.json "${@:2}" || same $? 3
	"in_$1" timeline.json >shown
	diff <(written timeline.json) shown
}

# has_hot_chains [FRAMES]: those frames lie below each thread's own method.
has_hot_chains() {
	local down='Cpu:GammaDown|Cpu:GammaDown|Cpu:GammaDown|Cpu:GammaDown'
	grep -qFx "alpha|${1-}Cpu:AlphaThread|Cpu:AlphaTop|Cpu:AlphaMid|Cpu:AlphaLeaf" shown
	grep -qFx "γάμμα 線程|${1-}Cpu:GammaThread|Cpu:GammaTop|$down|Cpu:GammaLeaf" shown
}

# Samples see the class library's precompiled methods, which calls do not.
STARTER='ThreadHelper:ThreadStart|ExecutionContext:Run|ExecutionContext:Run|'
STARTER+='ExecutionContext:RunInternal|ThreadHelper:ThreadStart_Context|'

has_calls() {
	has_hot_chains
	same "$(grep -cFx 'Main|Program:Main|Calls:Run|Calls:Outer|Calls:Middle|Calls:Inner' shown)" 600
	same "$(grep -cFx 'Main (events)|lock wait in Locks:WaitForIt' shown)" 3
	same "$(grep -cFx 'GC collections|GC gen 1' shown)" 5
}

@test "DevTools shows calls at their depth, and throws" {
	shows devtools "$DATA/v17-calls.mlpd.gz"
	has_calls
	same "$(grep -cF '"instant":true,"path":["throw Oops in Throws:Thrower"]' entries)" 12
}

@test "speedscope shows calls at their depth" {
	shows speedscope "$DATA/v17-calls.mlpd.gz"
	has_calls
}

@test "DevTools shows samples at their depth" {
	shows devtools --idle "$DATA/v17-sample.mlpd.gz" "$DATA/v11-sample.mlpd.gz"
	has_hot_chains "$STARTER"
}

@test "speedscope shows samples at their depth" {
	shows speedscope --idle "$DATA/v17-sample.mlpd.gz" "$DATA/v11-sample.mlpd.gz"
	has_hot_chains "$STARTER"
}

@test "both take frames that a window or a cut has closed all at once" {
	for viewer in devtools speedscope; do
		shows "$viewer" --from 20.0003ms --to 270.0007ms "$DATA"/v{04-killed,11-zipkilled,17-calls}.mlpd.gz
		has_hot_chains
	done
}

@test "DevTools and speedscope show the overlapping spans of a real program, each inside its parent" {
	local viewer
	mcs -optimize+ -warn:0 -out:app.exe "$ROOT/tests/programs/Spans.cs" "$ROOT/lib/span/Mlpd.cs"
	mlpd-record -q -o t mono app.exe serve 9 >/dev/null
	for viewer in devtools speedscope; do
		shows $viewer t
		same "$(grep -c '^Spans[ 0-9]*|GET /[a-z]*|inner$' shown)" 9
	done
}
