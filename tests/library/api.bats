#!/usr/bin/env bats
# libmlpd's public calls, through the C programs in tests/unit.

load ../helpers

@test "a path, a descriptor, a pipe and memory give the same events" {
	"$UNITS/reader" sources
}

@test "batches and single events can be mixed" {
	"$UNITS/reader" batches
}

@test "gzip members may be split at any byte, on a pipe too" {
	"$UNITS/reader" gzip_members
}

# bats test_tags=threads
@test "joined traces are read each in its own layout, gzipped or not" {
	"$UNITS/reader" joined
}

@test "a file, a pipe and memory can be rewound at any point" {
	"$UNITS/reader" rewinding
}

@test "a pipe that cannot be rewound says why, and is still read" {
	"$UNITS/reader" rewinding_refused
}

@test "a file that grows a byte at a time can be followed" {
	"$UNITS/reader" following
}

@test "a variant that shows late is told on its buffer, and written again" {
	"$UNITS/reader" late_variant
}

@test "options may be shorter or longer than the library's" {
	"$UNITS/reader" option_sizes
}

@test "input that is no trace is told what it is" {
	"$UNITS/reader" not_traces
}

@test "a bad line has its number, its offset and a printable message" {
	"$UNITS/reader" bad_line
}

@test "a trace cut at any byte gives its whole buffers and one error" {
	"$UNITS/damage" cut_everywhere
}

# bats test_tags=threads
@test "so does gzip cut at any byte" {
	"$UNITS/damage" cut_gzip
}

@test "JSON Lines cut at any byte gives its whole lines and one error" {
	"$UNITS/damage" cut_json
}

@test "a trace joined to one that was cut at any byte is read whole" {
	"$UNITS/damage" cut_and_joined
}

@test "reading goes on after a bad magic, length or event" {
	"$UNITS/damage" resync
}

@test "a magic in junk is not trusted unless its buffer decodes" {
	"$UNITS/damage" false_magic
}

@test "the last buffer survives any wrong byte before it" {
	"$UNITS/damage" every_byte_wrong
}

# bats test_tags=threads
@test "a bad checksum and bad gzip data come after the events before them" {
	"$UNITS/damage" bad_gzip
}

@test "names, stacks, numbers and counts are read up to their limits" {
	"$UNITS/damage" limits
}

@test "without buffer events, real traces keep every event" {
	"$UNITS/writer" no_buffer_events
}

@test "the writer begins a buffer for another thread and when one is full" {
	"$UNITS/writer" own_buffers
}

@test "a null before a buffer's first address stays null" {
	"$UNITS/writer" null_first
}

@test "the writer keeps time zero" {
	"$UNITS/writer" time_zero
}

@test "an event stored without a time keeps the one it was given" {
	"$UNITS/writer" inherited_times
}

@test "the writer refuses events that the version lacks, and goes on" {
	"$UNITS/writer" refused_kinds
}

@test "the writer refuses values that a field cannot hold, and goes on" {
	"$UNITS/writer" refused_values
}

@test "fields that the version lacks are left out" {
	"$UNITS/writer" missing_fields
}

@test "the writer writes steps as the events that they stand for, or refuses them" {
	"$UNITS/writer" steps
	"$UNITS/writer" bad_steps
}

@test "what was flushed can be read, in every form" {
	"$UNITS/writer" flushing
}

@test "the writer creates a file, or says why not" {
	"$UNITS/writer" paths
}

@test "a failed write fails every later call" {
	"$UNITS/writer" full_disk
}
