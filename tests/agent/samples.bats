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
	same "$(<notes)" ''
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
