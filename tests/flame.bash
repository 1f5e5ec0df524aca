# Traces and readers for the tests of flame graphs, with and without a browser.

# allocations: a trace from lines of "THREAD BYTES FRAME;FRAME;...", each one allocation of class Item.
# Ids depend on the order of the lines.
allocations() {
	jq -Rnc '[inputs | capture("(?<thread>[^ ]+) (?<size>[0-9]+) (?<frames>.*)")
			| .frames |= split(";")] as $lines
		| ([$lines[] | .thread, .frames[]] | to_entries
			| map({key: .value, value: "0x\(.key + 1)0"}) | from_entries) as $id
		| {type: "header", data_version: 17, time_zero: 1000000},
		({type: "class_load", class: "0x8", name: "Item"},
		{type: "vtable_load", vtable: "0x8", class: "0x8"},
		($id | to_entries[] | {type: "jit", method: .value, name: .key}),
		($lines[] | {thread: $id[.thread]} + ({type: "thread_name", name: .thread},
			{type: "alloc", vtable: "0x8", size: (.size | tonumber),
				frames: [$id[.frames[]]]}))
		| {time: 0, thread: "0x0"} + .)'
}

# deep: a trace of one stack of 65,536 calls, in which each frame takes 1 ns.
deep() {
	trace 17 <<<'name a Down'
	seq 65536 | sed 's/.*/{"type":"enter","time":&,"thread":"0x1","method":"0xa"}/'
	echo '{"type":"thread_end","time":65537,"thread":"0x1"}'
}

# unfold FILE: the stacks of a speedscope file as sorted folded lines, each under its profile's name.
unfold() {
	jq -r 'def spelt: .name | split(";") | join(":");
		(.shared.frames | map(spelt)) as $frames | .profiles[] | spelt as $profile
		| if .type == "sampled" then [.samples, .weights] | transpose[] else
			foreach .events[] as $event ({open: [], at: 0};
				.line = [.open, $event.at - .at] | .at = $event.at
				| if $event.type == "O" then .open += [$event.frame]
				elif .open[-1] == $event.frame then .open |= .[:-1]
				else error("frames do not nest") end; .line) end
		| select(.[1] != 0) | "\([$profile, $frames[.[0][]]] | join(";")) \(.[1])"' "$1" | merged
}
