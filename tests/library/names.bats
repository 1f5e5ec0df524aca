#!/usr/bin/env bats
# The mlpd_trace calls of libmlpd, through unit/names.c.
load ../helpers

names() {
	"$UNITS/names" "$@"
}

@test "names that come late are known, each as of the event's time" {
	trace 17 >t <<-'EOF'
		10 1 enter a
		20 1 enter b
		30 1 throw "object":"0x100"
		40 1 leave b
		50 1 thread_name "name":"first"
		60 1 thread_end
		70 1 thread_start
		80 1 throw "object":"0x100"
		90 1 thread_name "name":"second"
		name a Outer
		name b Inner
	EOF
	same "$(names throw <t)" $'first;managed;Outer;Inner 1\nsecond;managed 1'
	same "$(names enter t)" $'first;managed;Outer 1\nfirst;managed;Outer;Inner 1'
	same "$(names leave t)" 'first;managed;Outer;Inner 1'
}

@test "allocations of every era have the classes and stacks that the tools give them" {
	local name
	for name in v02-calls v09-alloc v13-alloc v17-alloc; do
		names alloc "$DATA/$name.mlpd.gz" >stacks
		same "$(total stacks)" "$(jq .allocations.count "$DATA/$name.expect.json")"
		same "$(grep -F 'Work.Allocs:' stacks | cut -d';' -f3- | merged)" \
			"$(mlpd-stack --of alloc-count --wrappers "$DATA/$name.mlpd.gz" | grep -F 'Work.Allocs:' | merged)"
	done
}

@test "native blocks are told from objects, and their frees from finalizers" {
	local native=$DATA/agent/native.mlpd.gz
	same "$(names alloc "$native" | grep -c '^[^;]*;native')" "$(mlpd-stack -q --of native-count "$native" | total)"
	(($(names finalize_end "$native" | grep -c '^[^;]*;native') > 100))
	same "$(names alloc "$DATA/v17-alloc.mlpd.gz" | cut -d';' -f2 | sort -u)" managed
}

@test "a sample's address has a name, and samples of sleeping threads are known" {
	names sample "$DATA/v17-sample.mlpd.gz" >stacks
	same "$(grep -c ';managed;' stacks)" "$(mlpd-stack -q --of samples "$DATA/v17-sample.mlpd.gz" | total)"
	grep -q '^[^;]*;idle' stacks
	grep -q ';Work\.Cpu:[^;]* 1$' stacks
}

@test "damage is reported and passed, from a pipe too, and other input is refused" {
	run -3 names enter < <(zcat "$DATA/v17-killed.mlpd.gz")
	same "${#lines[@]}" "$(jq .calls.total "$DATA/v17-killed.expect.json")"
	run -1 names enter "$BATS_TEST_FILENAME"
	holds "$output" 'not a trace'
}

@test "a tool refuses a library of another release" {
	echo 'const char *mlpd_version(void) { return "0.1.0"; }' | cc -shared -fPIC -xc -o old.so -
	ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=./old.so run -1 mlpd-cat "$DATA/v17-calls.mlpd.gz"
	holds "$output" 'but has loaded libmlpd 0.1.0'
}
