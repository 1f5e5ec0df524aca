#!/usr/bin/env bats
# mlpd-report and mlpd-to-chrome give a throw the same class and the same site.
load ../helpers

# throws [PROFILER_OPTIONS]: one thread throws an exception that another has allocated.
throws() {
	trace 14 "$@" <<-'EOF'
		name a App:Run ()
		name b (wrapper managed-to-native) System.Array:Copy (int)
		name c (wrapper runtime-invoke) object:runtime_invoke (object)
		1 1 class_load "class":"0x50","name":"Oops"
		10 1 alloc "class":"0x50","object":"0x100","size":64
		30 2 throw "object":"0x100","frames":["0xa","0xb","0xc"]
	EOF
}

in_timeline() {
	mlpd-to-chrome -q t | jq -r '.traceEvents[].name | select(startswith("throw"))'
}

in_report() {
	mlpd-report -q --reports=exception -f json t |
		jq -r '.exception | ["throw", .classes[].name, "in", .sites[].name] | join(" ")'
}

@test "a throw has the class of its allocation, and the innermost method of the program" {
	throws >t
	same "$(in_timeline)" 'throw Oops in App:Run ()'
	same "$(in_report)" 'throw Oops in App:Run ()'
}

@test "with sampled allocations no tool claims to know a throw's class" {
	throws mlpd:alloc=1k >t
	same "$(in_timeline)" 'throw in App:Run ()'
	same "$(in_report)" 'throw in App:Run ()'
}
