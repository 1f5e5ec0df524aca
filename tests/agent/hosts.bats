#!/usr/bin/env bats
# Programs that embed Mono.
load agent

# build SOURCE [COMPILER_OPTION]...: makes ./host.
build() {
	cc -o host "$ROOT/tests/programs/$1" -I"$(prefix)/include/mono-2.0" "${@:2}"
	# A relocated runtime cannot find its class library from a program that lives elsewhere.
	MONO_PATH=$(prefix)/lib/mono/4.5
	export MONO_PATH
}

build_linked() {
	build "$1" -L"$(prefix)/lib" -Wl,-rpath,"$(prefix)/lib" -lmonosgen-2.0
}

# embedded OPTION PROGRAM [ARGUMENT]...
embedded() {
	local exe
	exe=$(program "$2")
	timeout -k 5 120 mlpd-record "$1" -o t -- ./host "$exe" "${@:3}" 2>said
	empty "$(sed -n '/mlpd agent/p' said)"
}

is_recorded_in_every_mode() {
	embedded --cpu=1000 Calls 200
	(($(weights samples | under Calls:Fib) > 10))
	embedded --wall=200 Heap 10 0 300
	(($(weights samples | under Thread:Sleep) > 10))
	embedded --calls Calls 1
	same "$(weights calls | of Calls:Fib)" 150049
	embedded '--calls=Add:*' Calls 1
	same "$(weights calls)" $'Add:.ctor 1\nAdd:Apply 24976'
	embedded --alloc Allocs 1
	same "$(weights alloc-count | under 'Allocs:Leaf;Allocs:MakeSmall;Small ')" 6000
	embedded --alloc=1k Allocs 20
	within "$(weights alloc-count | of Small)" 105000 135000
	embedded --heapshot Heap 1000 2
	holds "$(snapshots Node)" '1000 1000'
	embedded --native Native 1
	(($(weights native-count | under Native:Main) > 0))
	embedded --coverage Calls 1
	same "$(events coverage_statement 'any(.hits == 150049)')" true
}

@test "a host that is linked to Mono is recorded in every mode" {
	build_linked host.c
	is_recorded_in_every_mode
}

@test "a host that loads Mono privately with dlopen is recorded in every mode" {
	build host.c -DPLUGIN="\"$(prefix)/lib/libmonosgen-2.0.so.1\""
	is_recorded_in_every_mode
}

@test "a host that loads the profiler itself is recorded once, in every mode" {
	build_linked embedder.c
	is_recorded_in_every_mode
}

@test "a host is recorded behind a wrapper, and without mlpd-record" {
	build_linked host.c
	mlpd-record -q --alloc -o t sh -c './host "$@"; :' sh "$(program Heap)" 101 0
	same "$(weights alloc-count | of Node)" 101
	LD_PRELOAD=libmlpd-loader.so MONO_ENV_OPTIONS='--profile=mlpd:alloc,output="|gzip -1 >t" --debug' \
		./host "$(program Heap)" 102 0
	same "$(weights alloc-count | of Node)" 102
}

@test "a host that starts Mono's debugging support itself, early or late, is recorded with lines" {
	local when
	build_linked host.c
	for when in never early late; do
		DEBUGGING=$when embedded '--agent=lines,alloc' Lines 1
		holds "$(weights alloc-count --lines)" 'Lines:Allocate<T_REF> Lines.cs:'
	done
}

@test "a host with Mono built in is recorded, or else told what its link lacks" {
	local mono=("$(prefix)/lib/libmonosgen-2.0.a" -lm -lz)
	build host.c "${mono[@]}"
	run -125 mlpd-record -o t ./host "$(program Empty)"
	holds "$output" 'has Mono built in and does not export its functions'
	holds "$output" -rdynamic
	build host.c -rdynamic "${mono[@]}"
	embedded --alloc Heap 103 0
	same "$(weights alloc-count | of Node)" 103
}

@test "a child that is built with AddressSanitizer runs behind the loader" {
	echo 'int main(void) { return 7; }' | cc -fsanitize=address -x c -o checked -
	run -7 mlpd-record -o t ./checked
}
