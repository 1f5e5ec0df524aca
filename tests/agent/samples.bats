#!/usr/bin/env bats
# The agent's samples, against programs that know where their time went.
load agent

# A figure for the log of whoever runs the tests.
figure() {
	echo "# $*" >&3
}

# The largest gap, in points, between a share that Shares.cs printed and its share of `stacks`.
worst_share() {
	awk 'NR == FNR { truth[$1] = $4; next }
		{ for (name in truth) if ($0 ~ "Shares:" name "[<; ]") { got[name] += $NF; all += $NF } }
		END {
			for (name in truth) {
				gap = 100 * got[name] / all - truth[name]
				if (gap * gap > worst * worst) worst = gap < 0 ? -gap : gap
			}
			printf "%.1f\n", worst
		}' printed stacks
}

# percent FRAMES: the share of `stacks` that holds this text.
percent() {
	awk -v part="$(under "$1" <stacks)" -v all="$(total stacks)" 'BEGIN { printf "%.2f\n", 100 * part / all }'
}

# The samples stand for as much CPU time as Shares.cs measured.
time_adds_up() {
	local ms
	ms=$(awk '{ ms += $2 } END { print ms }' printed)
	within "$(weights sample-time | under Shares:Phase)" $((ms * 750000)) $((ms * 1150000))
}

@test "CPU samples give each method its share, and sleepers none" {
	record sample=1000 Shares 2500
	weights samples --by-thread >stacks
	figure "worst share: $(worst_share) points off; sleepers: $(percent '[sleeper') %"
	within "$(worst_share)" 0 3
	within "$(percent '[sleeper')" 0 0.99
	time_adds_up
	same "$(under "Shares:Main" <stacks)" "$(grep '^\[Main\]' stacks | under Shares:Main)"
	same "$(grep '^\[bursty\]' stacks | under Shares:Burst)" "$(under Shares:Burst <stacks)"

	local deep
	deep=$(printf 'Shares:Deep;%.0s' {1..100})
	same "$(grep 'Shares:Main;Shares:Phase;' stacks | under "${deep}Shares:Bottom")" \
		"$(under Shares:Bottom <stacks)"
	# A static function, which only .symtab names, is the leaf and is there once.
	(($(under 'Shares:work_spin;[native] work_spin;[native] spin_inner ' <stacks) * 10 >
		$(under Shares:InNative <stacks) * 9))
	report --reports=sample | grep 'Shares:Heavy'
}

@test "CPU timers stand in for perf events" {
	record sample=1000,timers Shares 3000
	weights samples --by-thread >stacks
	figure "worst share: $(worst_share) points off; sleepers: $(percent '[sleeper') %"
	# They fire only at the kernel's tick, so there are fewer independent samples.
	within "$(worst_share)" 0 8
	within "$(percent '[sleeper')" 0 0.99
	time_adds_up
}

@test "a sample in native code without a wrapper keeps its managed stack" {
	record sample=2000 TopFrames 150
	# The samples between the first and the last that show the loop in Main.
	events sample 'sort_by(.time) | map(select(.thread_name == "Main") | .frame_names // []
			| [any(test("TopFrames:(Remainder|CopyStructs)")), any(test("TopFrames:Main"))])
		| .[(map(.[0]) | index(true)):(map(.[0]) | rindex(true))]
		| "\(length) \(100 * (map(select(.[1] | not)) | length) / length)"' >counts
	local samples lacking
	read -r samples lacking <counts
	figure "$lacking % of $samples samples lack their stack"
	((samples > 200))
	within "$lacking" 0 0.499
}

@test "wall samples show sleeping threads too" {
	record sample-real=200 Shares 400 4
	weights sample-time --by-thread >stacks
	# Four of the seven threads sleep throughout.
	within "$(percent Shares:Sleeper)" 40 80
	empty "$(<notes)"
	same "$(total stacks)" $(($(number sample) * 5000000))
}

@test "a hardware event is sampled, or a message says that the machine has none" {
	run -0 profiled sample=instructions/1000,output=t "$(program Calls)" 100
	holds "$output" 'Fib 15004900'
	if [[ $output == *'mlpd agent: '* ]]; then
		holds "$output" hardware
		same "$(number sample)" 0
	else
		(($(weights samples | under Calls:Fib) > 0))
	fi
}

# printed_ms NAME: the figure that Spenders.cs printed.
printed_ms() {
	awk -v name="$1" '$1 == name { print $2 }' printed
}

# near GOT WANTED PERCENT
near() {
	within "$1" $(($2 * (100 - $3) / 100)) $(($2 * (100 + $3) / 100))
}

@test "threads that are shorter than a period get their share, with their stacks" {
	record sample Spenders brief
	weights samples >stacks
	figure "of 60: $(under OnMain <stacks) on Main, $(under OnBriefThread <stacks) on brief threads"
	near "$(under OnMain <stacks)" 60 20
	near "$(under OnBriefThread <stacks)" 60 20
	near $(($(total stacks) * 10)) "$(printed_ms process)" 7
}

@test "samples add up to the CPU time, with the collector, native threads and the kernel" {
	local clock
	for clock in sample=1000 sample=1000,timers; do
		record $clock Spenders hidden
		weights samples --by-thread >stacks
		figure "$clock: $(total stacks) samples in $(printed_ms process) ms"
		near "$(total stacks)" "$(printed_ms process)" 7
		near "$(under '[native];' <stacks)" 400 20
		(($(grep -F '[native];' stacks | under work_for_ms) > 200))
		near "$(under Spenders:InKernel <stacks)" 400 20
	done
}

@test "work that keeps step with the kernel's tick gets its true share" {
	record sample=1000 Spenders frames
	near "$(weights samples | under 'Spenders:Frame;')" 300 15
}

@test "stacks are whole while exceptions are thrown and handled" {
	record sample=2000 Spenders throws
	weights samples --thread Main >stacks
	near "$(under 'Spenders:Main;Spenders:Throws' <stacks)" 800 10
	within "$(percent '[truncated]')" 0 1
}

@test "wall samples give each thread its whole life, the wait for a core included" {
	local clock thread core
	core=$(taskset -cp $$ | sed 's/.*[ ,-]//')
	for clock in sample-real=500 sample-real=500,timers; do
		taskset -c "$core" "$MONO" --profile="mlpd:$clock,output=t" "$(program Spenders)" crowded >printed
		for thread in spinner{0..3}; do
			near $(($(weights samples --thread "$thread" | under Spenders:Spin) * 2)) "$(printed_ms "$thread")" 10
		done
	done
}

@test "by default only an exception's clauses are recorded, and finally blocks keep their share" {
	mlpd-record -q --cpu=1000 -o t "$MONO" "$(program Finally)" 300 2>printed
	same "$(events clause 'map(.kind) | join(" ")')" 'finally catch'
	weights samples >stacks
	near "$(under Finally:Guarded <stacks)" "$(printed_ms Guarded)" 15
	near "$(under Finally:Arithmetic <stacks)" "$(printed_ms Arithmetic)" 15
	profiled output=t "$(program Finally)" 1
	same "$(number clause)" 2
	profiled exception,output=t "$(program Finally)" 1
	# Mono 5 cannot report the others.
	if is_mono_5; then
		same "$(number clause)" 2
	else
		(($(number clause) > 60000))
	fi
}

@test "samples under the interpreter have no stacks, and the summary says so" {
	run -0 mlpd-record --cpu=1000 -o t "$MONO" --interpreter "$(program Calls)" 10
	holds "$output" "samples have no stack, as Mono's interpreter ran"
	same "$(weights samples -q | under Calls:Main)" 0
}
