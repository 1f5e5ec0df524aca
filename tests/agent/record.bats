#!/usr/bin/env bats
# mlpd-record: its options, signals and statuses. What the agent records is tested elsewhere.
# shellcheck disable=SC2016 # the variables of jq and of inner shells
# shellcheck disable=SC2154 # `begin` sets started
load agent
load steps

# mlpd-record must find the agent by itself.
export LD_LIBRARY_PATH=$PROGRAMS

# recorded OPTION... -- PROGRAM [ARGUMENT]...: into t, with the messages in `said`.
recorded() {
	local options=() exe
	while [[ $1 != -- ]]; do
		options+=("$1") && shift
	done
	exe=$(program "$2")
	timeout -k 5 120 mlpd-record -o t "${options[@]}" "$MONO" "$exe" "${@:3}" >printed 2>said ||
		{ cat said >&2 && return 1; }
}

# header KEY [FILE]
header() {
	mlpd-cat "${2:-t}" | sed -n 1p | jq -r ".$1"
}

# objects CLASS [FILE]
objects() {
	mlpd-stack -q --short-names --of alloc-count "${2:-t}" | of "$1"
}

# told TIMES TEXT
told() {
	(($(grep -cF "$2" said) >= $1))
}

# The agent follows a start in its own time, so this makes objects until some are in the trace.
second_shows() {
	step second && (($(objects Second) > 0))
}

@test "without options it samples CPU into output.mlpd, and the next step that it names works" {
	mlpd-record "$MONO" "$(program Calls)" 100 >printed 2>said
	holds "$(header args output.mlpd)" ,sample=100,
	mlpd-stack -q --idle --short-names output.mlpd >stacks
	(($(under Calls:Fib <stacks) > 0))
	holds "$(<said)" "wrote $(total stacks) samples to output.mlpd ("
	sh -ec "$(sed -n 's/.*next: //p' said)"
	grep -q Calls:Fib samples.html
}

@test "--cpu and --wall take a rate, and only --wall sees a sleeper" {
	recorded --wall=200 -- Heap 10 0 300
	holds "$(header args)" ,sample-real=200,
	(($(weights samples | under Thread:Sleep) > 10))
	recorded --cpu=2000 -- Heap 10 0 300
	holds "$(header args)" ,sample=2000,
	(($(weights samples | under Thread:Sleep) < 10))
}

@test "--event records, or says before the program runs that the machine cannot" {
	run mlpd-record --event instructions/1000 -o t "$MONO" "$(program Calls)" 100
	if ((status == 0)); then
		holds "$(header args)" ,sample=instructions/1000,
		(($(weights samples | under Calls:Fib) > 0))
	else
		same "$status ${#lines[@]}" '125 1'
		holds "$output" 'mlpd-record: --event instructions/1000: '
		holds "$output" 'use --cpu'
		[[ ! -e t ]]
	fi
}

@test "--calls sees precompiled code too, and takes globs with spaces and commas" {
	recorded --calls -- Calls 1
	weights calls --wrappers >stacks
	same "$(of Calls:Fib <stacks)" 150049
	(($(under Console:WriteLine <stacks) > 0))
	holds "$(<said)" "wrote $(total stacks) calls to t"
	recorded '--calls=Calls:Fib (int)' '--calls=Add:Apply (*)' '--calls=No:Such (int,"x")' -- Calls 1
	same "$(weights calls | leaves | jq -cS .)" '{"Add:Apply":24976,"Calls:Fib":150049}'
	recorded --calls=Nothing -- Calls 1
	holds "$(<said)" 'no calls: no method that ran matches'
}

@test "--alloc records every allocation, or a sample that scales back up" {
	recorded --alloc -- Heap 20000 0
	same "$(objects Node)" 20000
	holds "$(<said)" "wrote $(number alloc) allocations to t"
	recorded --alloc=1k -- Heap 20000 0
	within "$(objects Node)" 16000 24000
	within "$(number alloc)" 500 2000
	holds "$(<said)" "wrote $(number alloc) sampled allocations to t"
}

@test "--heapshot takes each of its periods" {
	recorded --heapshot -- Heap 100 4
	holds "$(snapshots Node)" '100 100 100 100'
	holds "$(<said)" "wrote $(number heap_start) heap snapshots to t"
	(($(number roots) > 0))
	recorded --heapshot=2GC -- Heap 100 4
	same "$(snapshots Node)" '100 100'
	recorded --heapshot=exit -- Steps <<<first
	same "$(snapshots First)" 100
	recorded --heapshot=0.05s -- Steps <<<$'first\nawait\nawait\nawait'
	holds "$(snapshots First)" '100 100'
	recorded --heapshot=ondemand -- Heap 100 4
	holds "$(<said)" 'no heap snapshots: send SIGUSR2'
}

@test "--coverage picks a version with such records, and has line numbers" {
	recorded --coverage -- Steps <<<first
	same "$(header data_version)" 15
	local line hits='map(select(.name == "Keep").serial) as $keep
		| map(select(.type == "coverage_statement" and .serial == $keep[0] and .hits == 100).line)'
	line=$(grep -n 'kept.Add' "$ROOT/tests/programs/Steps.cs" | cut -d: -f1)
	same "$(events 'coverage_.*' "$hits | any(. == $line)")" true
	sh -ec "$(sed -n 's/.*next: //p' said)" | grep -E 'Steps.* covered'
	recorded --coverage --data-version 10 -- Steps <<<first
	same "$(header data_version) $(events 'coverage_.*' "$hits | any(. == $line)")" '10 true'
}

@test "modes combine, and --agent passes more options on" {
	recorded --cpu --calls=Steps:Keep --alloc --heapshot=exit --agent maxframes=0,nocounter -- Steps <<<first
	same "$(weights calls) $(objects First) $(snapshots First) $(number counter_info)" 'Steps:Keep 1 100 100 0'
	same "$(events alloc 'map(.frames // [] | length) | max')" 0
}

@test "wrong usage ends with 2, names the mistake and runs nothing" {
	local options message
	while IFS='|' read -r options message; do
		# shellcheck disable=SC2086 # several words
		run -2 mlpd-record $options touch ran
		holds "$output" "$message"
	done <<-'EOF'
		--cpu 1000|did you mean '--cpu=1000'?
		--alloc 512k|did you mean '--alloc=512k'?
		--calls Grow --|did you mean '--calls=Grow'?
		--heapshot exit|did you mean '--heapshot=exit'?
		--cpu=|--cpu needs a value
		--cpu=0|a rate from 1 to 20000
		--wall=fast|a rate from 1 to 20000
		--cpu --event cycles|give --event without
		--event bogus|--event takes cycles, instructions
		--alloc=0|a size such as
		--heapshot=often|takes major, exit, ondemand
		--heapshot=0gc|a period such as
		--agent bogus|the option bogus is unknown
		--agent output=x|use -o
		--data-version 18|from 2 to 17
		--data-version 12 --alloc=1k|needs data version 13
		--data-version 17 --coverage|from 10 to 15
		--data-version 9 --coverage|from 10 to 15
		--delay 1,5|not a comma
		--duration 0|more than 0
		--paused --delay 1|give one
		--thread Main|unknown option '--thread'
		-p 1234|mlpd-record --paused
	EOF
	run -2 mlpd-record --cpu
	holds "$output" 'Usage: mlpd-record'
	[[ ! -e ran && ! -e output.mlpd ]]
}

@test "the command gets its own options, the user's variables and the signals that it would have had" {
	run -125 env MONO_ENV_OPTIONS=--gc=sgen LD_LIBRARY_PATH=/mine mlpd-record --calls \
		sh -c 'echo "$MONO_ENV_OPTIONS|$LD_LIBRARY_PATH|$*"' sh -o --help --
	[[ ${lines[0]} == '--profile=mlpd:'*',calls,shared='*' -O=-aot --gc=sgen|/mine:/'*'|-o --help --' ]]
	local odd=(env --default-signal '--ignore-signal=HUP,CHLD' --block-signal=USR1)
	local show=(grep '^Sig[BI]' /proc/self/status)
	same "$("${odd[@]}" mlpd-record "${show[@]}" 2>said)" "$("${odd[@]}" "${show[@]}")"
	same "$(mlpd-record ls /proc/self/fd 2>said)" "$(ls /proc/self/fd)"
}

@test "an existing file is kept as .old, but only once there is a new one" {
	mkdir real
	install -m 600 /dev/stdin real/trace <<<precious
	ln -s real/trace t
	run -127 mlpd-record -o t ./missing
	run -125 mlpd-record -o t true
	same "$(ls -A real)" trace
	recorded --alloc -q -- Heap 10 0
	same "$(<said)$(<real/trace.old) $(objects Node) $(stat -Lc %a t) $(readlink t)" 'precious 10 600 real/trace'
}

@test "-z and .gz compress" {
	recorded --alloc -z -- Heap 10 0
	same "$(gzip -dc <t | objects Node -)" 10
	recorded --alloc --data-version 9 -o t.mlpd.gz -- Heap 11 0
	same "$(gzip -dc t.mlpd.gz | objects Node -) $(header data_version t.mlpd.gz)" '11 9'
}

@test "a pipe or a FIFO gets the trace, and the program's output goes to standard error" {
	local options steps
	steps=$(program Steps)
	for options in '-o -' '-o /dev/stdout' '-z -o - --data-version 11'; do
		# shellcheck disable=SC2086 # several words
		same "$(mlpd-record -q --alloc $options "$MONO" "$steps" <<<first 2>said | objects First -)" 100
		same "$(<said)" first
	done
	mkfifo fifo
	cat fifo >copy 3>&- &
	recorded --alloc -o fifo -- Steps <<<first
	wait $!
	same "$(objects First copy) $(<printed)" '100 first'
	run -2 on_terminal mlpd-record -o - true
	holds "$output" 'will not write binary data to a terminal'
	run -2 mlpd-record -o - true
	holds "$output" 'standard error goes where the trace does'
}

@test "what cannot be run or written is told beforehand" {
	run -127 mlpd-record no-such-command
	same "$output" 'mlpd-record: no-such-command: cannot run: No such file or directory'
	run -127 mlpd-record app.exe
	holds "$output" 'put mono before it'
	run -127 env PATH=/nowhere "$(command -v mlpd-record)" mono app.exe
	holds "$output" 'install Mono'
	touch plain
	run -126 mlpd-record ./plain
	run -125 mlpd-record -o missing/t touch ran
	same "$output" 'mlpd-record: missing/t: cannot create: No such file or directory; make its folder first'
	run -125 mlpd-record -o . touch ran
	holds "$output" 'Is a directory'
	same "$(ls -A)" plain
}

@test "if the agent never loads it says why, and a status of 0 becomes 125" {
	run -125 mlpd-record env -u MONO_ENV_OPTIONS "$MONO" "$(program Heap)" 1 0
	holds "$output" 'nothing was recorded'
	holds "$output" 'MONO_ENV_OPTIONS and LD_LIBRARY_PATH did not reach it'
	run -7 mlpd-record sh -c 'exit 7'
	run -125 mlpd-record "$MONO" --version
	holds "$output" 'ended before it ran a program'

	mkdir bin lib
	cp "$(command -v mlpd-record)" bin
	cp "$(dirname "$(command -v mlpd-record)")/../lib/libmlpd.so.0" lib
	run -125 bin/mlpd-record touch ran
	holds "$output" "lib/libmono-profiler-mlpd.so: No such file or directory; the agent is built only where"
	[[ ! -e ran && ! -e output.mlpd ]]
}

@test "an old Mono gets the command for its own profiler" {
	mkdir old
	install /dev/stdin old/mono <<<$'#!/bin/sh\n[ "$1" != --version ] || echo "Mono JIT compiler version 4.8.1 (Stable)"'
	run -125 mlpd-record --alloc -o t old/mono 'my app.exe'
	holds "$output" 'needs Mono 5.14 or later, and old/mono is 4.8'
	holds "$output" " old/mono --profile=log:nocalls,alloc,output=t 'my app.exe'"
	PATH=$PWD/old:$PATH run -125 mlpd-record sh -c mono
	holds "$output" ' MONO_ENV_OPTIONS=--profile=log:sample=cycles/100,nocalls,noalloc,output=output.mlpd sh -c mono'
}

@test "each of eight endings keeps every object and its own status" {
	local ending events plain
	events=$(program Events)
	ulimit -c 0
	for ending in return:0 exit:3 throw: crash: fork:0 spawn:0 TERM:143 KILL:137; do
		plain=${ending#*:}
		[[ $plain ]] || "$MONO" "$events" "${ending%:*}" &>/dev/null || plain=$?
		run mlpd-record --alloc -o t "$MONO" "$events" "${ending%:*}"
		# Depending on what lies on the stack, Mono 5 faults again in its report of a crash.
		if [[ $ending == crash: ]] && is_mono_5; then
			[[ $status == 1 || $status == 134 ]]
		else
			same "$ending $status" "$ending $plain"
		fi
		same "$ending $(weights alloc-count | of Marker)" "$ending 1000"
		rm t
	done
}

@test "signals are passed on, and the one that ends the program ends mlpd-record" {
	local signal
	for signal in TERM HUP INT; do
		begin mlpd-record --alloc -o t "$MONO"
		step first
		kill -"$signal" "$started"
		ends_with $((128 + $(kill -l "$signal")))
		same "$(objects First)" 100
		exec {orders}>&- {replies}<&-
		rm orders replies t
	done
	same "$(perl -e 'system @ARGV; print $? & 127' mlpd-record sh -c 'kill $$' 2>said)" 15
}

@test "a signal that ends a wrapper reaches the program behind it" {
	begin mlpd-record --alloc -o t sh -c '"$@"; echo over' sh "$MONO"
	step first
	kill -TERM "$started"
	ends_with 143
	same "$(objects First)" 100
	run ! kill -0 "$(header pid)"
}

@test "a program that outlives its wrapper is recorded to its end" {
	begin mlpd-record --alloc -o t sh -c 'exec 5<&0; "$@" <&5 & exit 6' sh "$MONO"
	eventually told 1 'sh has ended, but process'
	step first
	finish 6
	same "$(objects First)" 100
}

@test "the program outlives mlpd-record" {
	begin mlpd-record --calls -o t "$MONO"
	kill -KILL "$started"
	ends_with 137
	step first
}

@test "other Mono processes get files of their own, converted too" {
	mkdir '100% sure' elsewhere
	touch -d yesterday '100% sure/app.1.mlpd'
	mlpd-record --alloc --data-version 12 -o '100% sure/app.mlpd' \
		sh -c '"$@" 10 0; cd elsewhere; "$@" 20 0' sh "$MONO" "$(program Heap)" >printed 2>said
	local other
	other=$(sed -n 's/.*another Mono process wrote //p' said)
	same "$other" "$(pwd -P)/100% sure/app.$(header pid "$other").mlpd"
	same "$(objects Node '100% sure/app.mlpd') $(objects Node "$other") $(header data_version "$other")" '10 20 12'
}

@test "SIGUSR1 starts and stops a paused recording, and a stop leaves a whole file" {
	local version
	for version in 17 12; do
		begin mlpd-record --alloc --paused -z --data-version $version -o t "$MONO"
		step first
		kill -USR1 "$started"
		eventually told 1 ': recording'
		[[ $version == 12 ]] || eventually second_shows
		kill -USR1 "$started"
		eventually told 1 'stopped; t can be read, and the program goes on'
		gzip -t <t
		same "$(header data_version)" $version
		step third
		finish
		holds "$(<said)" "'kill -USR1 $started'"
		same "$(events alloc 'map(select(.class_name | IN("First", "Third"))) | length')" 0
		exec {replies}<&-
		rm orders replies t
	done
}

@test "--delay starts and --duration stops, and the program goes on" {
	begin mlpd-record --alloc --delay 200ms -o t "$MONO"
	eventually second_shows
	finish
	rm orders replies

	begin mlpd-record --alloc --duration 200ms -o t "$MONO"
	eventually told 1 'stopped;'
	step first
	kill -USR1 "$started"
	eventually told 2 'stopped;'
	step third
	finish
	same "$(events alloc 'map(select(.class_name | IN("First", "Third"))) | length')" 0

	recorded --alloc --delay 1h -- Heap 10 0
	same "$(number alloc)" 0
	holds "$(<said)" 'the program ended before recording was started'
}

has_snapshot() {
	(($(number heap_end) > 0))
}

@test "SIGUSR2 takes a heap snapshot, in any mode" {
	begin mlpd-record -o t "$MONO"
	step first
	kill -USR2 "$started"
	eventually has_snapshot
	finish
	same "$(snapshots First)" 100
	holds "$(<said)" ', 1 heap snapshot to t'
}

@test "the systemd recipe of mlpd(7) records on its signal and ends on SIGTERM" {
	local command
	command=$(sed -n '/^ExecStart=\//,/^\.EE/p' "$ROOT/man/mlpd.7" | tr -d '\n' |
		sed 's/\\-/-/g; s/\\e//; s|^ExecStart=/usr/local/bin/||; s|/var/lib/app/||; s| /usr/bin/mono .*||')
	# shellcheck disable=SC2086 # several words
	begin $command "$MONO"
	kill -USR1 "$started"
	eventually told 1 ': recording'
	kill -TERM "$started"
	ends_with 143
	holds "$(header args app.mlpd)" sample=100
}

@test "a full disk or a closed pipe stops the recording, and the program goes on" {
	local calls plain
	calls=$(program Calls)
	plain=$("$MONO" "$calls" 50)
	run -125 --separate-stderr mlpd-record --calls -o /dev/full "$MONO" "$calls" 50
	same "$output" "$plain"
	holds "$stderr" '/dev/full: cannot write: No space left on device; the recording has stopped'

	run -125 bash -c 'ulimit -f 2000; exec "$@"' bash mlpd-record --calls -o t "$MONO" "$calls" 50
	holds "$output" 't: cannot write: File too large; the recording has stopped'
	holds "$output" "$plain"
	run -3 mlpd-stack -q --short-names --of calls -o stacks t
	(($(of Calls:Fib <stacks) > 10000))

	run -125 bash -o pipefail -c '"$@" | head -c 10 >t' bash mlpd-record --calls -o - "$MONO" "$calls" 50
	holds "$output" 'standard output: cannot write: Broken pipe; the recording has stopped'
	holds "$output" "$plain"
}

# What the trace holds of Workload.cs, by the fewest passes over it.
answers() {
	mlpd-cat --resolve t | grep -Ev '^\{"type":"(leave|class_load|jit)"' | jq -nc '
		def count(f): map(select(f)) | length;
		[inputs] | map(select(.type == "sample")) as $samples | {
			version: .[0].data_version,
			calls: count(.type == "enter" and (.method_name | startswith("Work.Calls:Inner"))),
			allocs: count(.type == "alloc" and .class_name == "Work.Small"),
			throws: count(.type == "throw"),
			contentions: count(.type == "monitor" and .phase == "contention"),
			handles: (count(.type == "handle_create" and .kind == "weak_tracking") >= 5),
			entries: count(.type == "heap_object" and .class_name == "Work.Entry"),
			samples: ($samples | length > 0),
			stacks: ($samples | any(.frame_names // [] | any(test("AlphaLeaf")))),
			helpers: any(.type == "helper"),
			threads: ($samples | any(.thread_name == "alpha"))
		} | [.[]]'
}

@test "Workload.cs gives the same answers in each version from 2 to 11, as far as it can hold them" {
	local version
	for version in {2..11}; do
		recorded --cpu '--calls=Work.Calls:*' --alloc --heapshot=4gc --data-version "$version" -- Workload
		same "$(answers)" "$(jq -nc "$version"' | [., 600, 1000, 12, 6, true, 300, . >= 4, . >= 6, . >= 8, . >= 11]')"
	done
	report --reports=alloc | grep -E ' 1000 +24 Work.Small$'
}

@test "frames of versions 6 to 12 have true native offsets" {
	recorded --cpu=1000 --data-version 12 -- Calls 100
	same "$(events 'jit|sample' '
		def number: ltrimstr("0x") | explode | reduce .[] as $c (0; . * 16 + ($c - 48) % 39);
		(map(select(.type == "jit" and (.name | startswith("Calls:Fib")))) | first) as $fib
		| map(select(.type == "sample" and .frames[-1] == $fib.method)
			| {ips, offset: .native_offsets[-1], caller: .native_offsets[-2],
				within: ((.ips[0] | number) - ($fib.address | number))}
			| select(.within >= 0 and .within < $fib.size))
		| [length > 10, all(.ips | length == 1), all(.offset == .within), all(.caller > 0)]')" \
		'[true,true,true,true]'
}

@test "the demo records a program and draws it" {
	run -0 "$ROOT/.ci/demo" "${MLPD_BIN:-$ROOT/bin}" .
	holds "$(grep -A1 '^The hottest' <<<"$output")" Shares:Heavy
	holds "$(header args demo.mlpd)" mlpd:
	grep -q 'Shares:Heavy' demo.html
}

@test "a program that fails at once gets no advice on options" {
	run -2 mlpd-record --calls=Nothing:* -o t "$MONO" missing.exe
	holds "$output" 'no calls: the program failed before there were any'
}

@test "an assembly that runs without Mono is told to have it" {
	echo true >app.exe && chmod +x app.exe
	run -125 mlpd-record -o t ./app.exe
	holds "$output" 'put mono before it'
}

# A user namespace takes root's right to sample the kernel away, where it is not everyone's.
@test "time in the kernel is sampled for an ordinary user too" {
	local exe
	exe=$(program Kernel)
	unshare -U timeout 120 mlpd-record -o t "$MONO" "$exe"
	within "$(weights samples | under Kernel:Main)" 85 200
	unshare -U timeout 120 mlpd-record -o t --agent timers "$MONO" "$exe"
	within "$(weights samples | under Kernel:Main)" 70 200
}
