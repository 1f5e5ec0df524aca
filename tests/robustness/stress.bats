#!/usr/bin/env bats
# Made-up, damaged and hostile traces and failing calls, through the programs in tests/stress.
# `make stress` runs more of each.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

STRESS=$UNITS/../stress
export STRIDE=${STRIDE:-23}

# quietly PROGRAM ARGUMENTS...: of what it prints, keeps the end, which tells where it failed.
quietly() {
	"$STRESS/$1" "${@:2}" | tail -n 20
}

@test "what the fuzzers have found stays mended" {
	for folder in "$ROOT"/tests/fuzz/found/*; do
		"$UNITS/../fuzz/${folder##*/}" "$folder"/*
	done
}

@test "the fuzz targets take their seeds" {
	mkdir reader filter tools options
	"$STRESS/seeds" "$DATA/v17-heapshot.mlpd.gz" "$DATA/agent/native.mlpd.gz"
	for target in reader filter tools options; do
		"$UNITS/../fuzz/$target" "$target"/* | tail -n 1
	done
}

@test "in every version, what is written is read again" {
	quietly properties round_trip
}

@test "conversion keeps the stacks that both versions can hold" {
	quietly properties conversion
}

@test "a filter and its complement add up" {
	quietly properties complements
}

@test "filters commute" {
	quietly properties commuting
}

@test "a pipe, gzipped or not, gives what a file gives" {
	quietly properties pipes
}

@test "a trace of any version, cut at any byte, gives its whole buffers and the right status" {
	quietly cuts plain
	quietly cuts gzipped
}

@test "damaged real traces give valid output or a message, in every tool" {
	quietly corrupt 0 "${CORRUPTIONS:-20}" "$DATA"/*.mlpd.gz "$DATA"/agent/*.mlpd.gz
}

@test "a failed allocation ends a tool cleanly" {
	quietly faults allocations
	quietly faults json_allocations
}

@test "a failed write or read is named, and leaves the old output and no temporary file" {
	quietly faults writes
	quietly faults reads
}

@test "markup, separators, control bytes and bad UTF-8 in names stay text in every output" {
	quietly names stay_text
}

@test "a path in a trace is neither opened nor run" {
	quietly names open_nothing
}
