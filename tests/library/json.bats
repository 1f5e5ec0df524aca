#!/usr/bin/env bats
# JSON Lines as input: what people, editors and jq do to it, and what a bad line is told.

load ../helpers

HEADER='{"type":"header","data_version":17}'
ENTER='{"type":"enter","time":5,"thread":"0x7f00","method":"0x10"}'

# A few events of each kind in a real trace, as small.jsonl and small.mlpd.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mlpd-cat "$DATA/v17-extras.mlpd.gz" | awk -F '"' 'seen[$4]++ < 5' >picked
	mlpd-cat -f mlpd picked >small.mlpd
	mlpd-cat small.mlpd >small.jsonl
	export SMALL=$PWD/small
}

# Standard input stands for the same bytes as the small trace.
is_small() {
	mlpd-cat -f mlpd | cmp - "$SMALL.mlpd" && [[ -s $SMALL.mlpd ]]
}

events() {
	mlpd-cat "$@" | sed -E '/^\{"type":"(header|buffer)"/d'
}

# Prints the lines' events after a trip through MLPD.
through_mlpd() {
	printf '%s\n' "$@" | mlpd-cat -f mlpd | events
}

# fails_with MESSAGE, on the file "input".
fails_with() {
	local status=0
	mlpd-cat input >/dev/null 2>message || status=$?
	holds "$(<message)" "$1"
	same "$status" 1
}

# refused LINE MESSAGE
refused() {
	printf '%s\n' "$HEADER" "$ENTER" "$1" "$ENTER" >input
	fails_with "$2"
	holds "$(<message)" 'line 3'
}

# repeat COUNT TEXT
repeat() {
	perl -e 'print $ARGV[1] x $ARGV[0]' "$@"
}

@test "the small trace has what the other tests rely on" {
	is_small <"$SMALL.jsonl"
	same "$(jq -r .type "$SMALL.jsonl" | sort -u | grep -cxE 'sample|jit|roots|gc_moves|monitor|throw')" 6
}

@test "CRLF, CR, a byte order mark, blank lines, indents and no final newline change nothing" {
	sed 's/$/\r/' "$SMALL.jsonl" | is_small
	tr '\n' '\r' <"$SMALL.jsonl" | is_small
	sed '1s/^/\xef\xbb\xbf/' "$SMALL.jsonl" | is_small
	sed 's/^/\n \t\n/; $s/$/\n\n/' "$SMALL.jsonl" | is_small
	sed 's/^/\t /; s/$/ \t/' "$SMALL.jsonl" | is_small
	head -c -1 "$SMALL.jsonl" | is_small
	sed '1s/^/\xef\xbb\xbf\r\n/; s/$/\r/' "$SMALL.jsonl" | head -c -2 | is_small
}

@test "keys may come in any order, and unknown ones are ignored" {
	jq -cS . "$SMALL.jsonl" | is_small
	jq -c 'to_entries | reverse | from_entries' "$SMALL.jsonl" | is_small
	jq -c '.note = {"mine": [1, null]}' "$SMALL.jsonl" | is_small
	jq -ca . "$SMALL.jsonl" | is_small
}

@test "gzipped, as a file or on a pipe" {
	gzip <"$SMALL.jsonl" | tee packed | is_small
	mlpd-cat -f mlpd packed | cmp - "$SMALL.mlpd"
}

@test "real traces pass through jq unchanged" {
	# These have stamps past 2^53, doubles and 4-byte pointers.
	for name in v04-sample v17-counters v17-sample-32bit; do
		mlpd-cat "$DATA/$name.mlpd.gz" | jq -c . | mlpd-cat -f mlpd | cmp - <(gzip -dc "$DATA/$name.mlpd.gz")
	done
}

@test "without buffer lines every event keeps its time and thread" {
	for name in v11-sample v14-sample-early v17-sample-32bit; do
		events "$DATA/$name.mlpd.gz" >wanted
		mlpd-cat "$DATA/$name.mlpd.gz" | grep -v '^{"type":"buffer"' | mlpd-cat -f mlpd | events >got
		cmp got wanted
	done
}

@test "lines can be removed: the rest keep their values and time zero stays" {
	mlpd-cat "$DATA/v17-calls.mlpd.gz" | awk 'NR == 1 || NR % 7 == 0' >thinned
	mlpd-cat -f mlpd thinned | events >got
	events thinned | cmp - got
	same "$(mlpd-cat -f mlpd thinned | mlpd-cat | sed -n 1p)" "$(sed 1q thinned)"
	(($(wc -l <got) > 1000))
}

@test "a line can be added in the buffer of another thread" {
	sed "3a $ENTER" "$SMALL.jsonl" >edited
	same "$(mlpd-cat -f mlpd edited | events)" "$(events "$SMALL.jsonl" | sed "1a $ENTER")"
}

@test "a trace typed by hand needs few keys, and takes numbers in any spelling" {
	same "$(through_mlpd "$HEADER" \
		'{"type":"jit","method":16,"name":"A:F ()"}' \
		'{ "type": "enter", "time": 1e3, "thread": "7", "method": "0X1F" }' \
		'{"type":"leave","time":"-2","thread":7.0,"method":"31"}' \
		'{"type":"thread_name","name":"x","thread":7,"time":null}' \
		'{"type":"gc_phase","time":3,"thread":7,"phase":5,"generation":1}')" \
		'{"type":"jit","time":0,"thread":"0x0","method":"0x10","address":"0x0","size":0,"name":"A:F ()"}
{"type":"enter","time":1000,"thread":"0x7","method":"0x1f"}
{"type":"leave","time":-2,"thread":"0x7","method":"0x1f"}
{"type":"thread_name","time":-2,"thread":"0x7","name":"x"}
{"type":"gc_phase","time":3,"thread":"0x7","phase":"end","generation":1}'
}

@test "files joined by cat may differ in form" {
	[[ -s $SMALL.jsonl ]]
	gzip <"$SMALL.jsonl" >jsonl.gz
	gzip <"$SMALL.mlpd" >mlpd.gz
	for first in "$SMALL.jsonl" "$SMALL.mlpd" jsonl.gz mlpd.gz; do
		for second in "$SMALL.jsonl" "$SMALL.mlpd" jsonl.gz mlpd.gz; do
			cat "$first" "$second" | mlpd-cat | cmp - <(cat "$SMALL.jsonl" "$SMALL.jsonl")
		done
	done
}

@test "a name that is not UTF-8 keeps its bytes, until the name is edited" {
	printf '%s\n' "$HEADER" '{"type":"aot_id","name":"a@@@@b"}' | mlpd-cat -f mlpd |
		sed 's/@@@@/\xe9\xed\xa0\x80/' >trace
	same "$(events trace | jq -ca '[.name, .name_hex]')" '["a\ufffd\ufffd\ufffd\ufffdb","61e9eda08062"]'
	mlpd-cat trace | jq -c . | mlpd-cat -f mlpd | cmp - trace
	same "$(mlpd-cat trace | jq -c '.name = "new"' | events | jq -c '[.name, .name_hex]')" '["new",null]'
}

@test "control characters in a name are escaped, and others are not" {
	local line='{"type":"aot_id","time":0,"thread":"0x0","name":"\"\\\n\t\u001b\u007f\u009b\u202e γ線😀"}'
	same "$(through_mlpd "$HEADER" "$line")" "$line"
}

@test "doubles keep their bits, through jq too" {
	local raw line
	for raw in '"NaN"' '"NaN:0xfff8000000000001"' '"Infinity"' '"-Infinity"' 0.5 3.0 \
		1.7976931348623157e308 1.2345678901234567e19; do
		line='{"type":"counter_values","time":0,"thread":"0x0","values":[{"index":1,"kind":"double","raw":'$raw'}]}'
		same "$(through_mlpd "$HEADER" "$line")" "$line"
		same "$(through_mlpd "$HEADER" "$(jq -c . <<<"$line")")" "$line"
	done
	printf '%s\n' "$HEADER" "${line/$raw/\"-Infinity\"}" | mlpd-cat -f mlpd >trace
	same "$(tail -c 9 trace | od -An -tx1)" ' 00 00 00 00 00 00 f0 ff 00'
}

@test "integers past 2^53 are strings, so that jq cannot round them" {
	same "$(through_mlpd "$HEADER" '{"type":"gc_resize","size":9007199254740992}' \
		'{"type":"gc_resize","size":9007199254740993}' | jq -c .size)" \
		'9007199254740992
"9007199254740993"'
	refused '{"type":"gc_resize","size":1e17}' '"size" is too large to be exact; write it as a string'
	refused '{"type":"gc_resize","size":18446744073709551615}' '"size" is too large to be exact'
	refused '{"type":"gc_resize","size":"18446744073709551616"}' '"size" is too large'
}

@test "a bad value is named by line and key" {
	refused '{"type":"enter","time":1,"thread":1}' 'bad enter event: "method" is missing'
	refused '{"type":"enter","thread":1,"method":1}' '"time" is missing'
	refused '{"type":"enter","time":1,"method":1}' '"thread" is missing'
	refused '{"type":"enter","time":1.5,"thread":1,"method":1}' '"time" must be a whole number'
	refused '{"type":"enter","time":1,"thread":1,"method":"A:F"}' '"method" must be a whole number'
	refused '{"type":"gc_resize","size":-1}' '"size" must not be negative'
	refused '{"type":"aot_id","name":7}' '"name" must be a string'
	refused '{"type":"sync","kind":"soon"}' '"kind" is none of the words'
	refused '{"type":"sync","kind":256}' '"kind" is out of range'
	refused '{"type":"throw","time":1,"thread":1,"object":12}' '"object" is not a multiple of 8'
	refused '{"type":"throw","time":1,"thread":1,"frames":"0x1"}' '"frames" must be an array'
	refused '{"type":"gc_moves","moves":[8]}' '"moves" must be an array of objects'
	refused '{"type":"gc_moves","moves":[{"from":8}]}' '"to" is missing'
	refused '{"type":"counter_values","values":[{"index":0,"kind":"int","raw":1}]}' '"index" is 0'
}

@test "a line that is no event says what it is" {
	refused '{"time":1}' '"type" is missing'
	refused '{"type":"entre"}' '"type" is the unknown "entre"'
	refused '{"type":"coverage_class"}' 'data version 17 has no coverage_class events'
	refused '"enter"' 'each line must be one JSON object'
	refused "{'type':'enter'}" 'bad JSON at column 2'
	refused '{"type":"sync","kind":0,"kind":1}' "duplicate object key near '\"kind\"'"
	refused "$ENTER$ENTER" 'end of file expected'
	refused $'{"type":"aot_id","name":"caf\xe9"}' 'the text is not UTF-8'
	refused '{"type":"aot_id","name":"a\u0000b"}' 'holds \u0000, which a trace cannot'
}

@test "blank lines count, and CRLF counts once" {
	printf '%s\r\n' '' "$HEADER" '' '{"type":"enter"}' >input
	fails_with 'line 4'
}

@test "a missing or bad header is named" {
	sed 1d "$SMALL.jsonl" >input
	fails_with 'the header line is missing; with jq, keep it by select(.type == "header" or ...)'
	echo '{"type":"header"}' >input
	fails_with '"data_version" is missing'
	echo '{"type":"header","data_version":18}' >input
	fails_with 'data version 18 is newer'
	echo '{"type":"header","data_version":17,"json_version":2}' >input
	fails_with '"json_version" is 2, but only 1 is known'
	echo '{"type":"header","data_version":17,"variant":"early14"}' >input
	fails_with 'data version 17 has no such variant'
	printf '%s\n' '{"type":"header","data_version":17,"pointer_size":4}' "${ENTER/0x10/0x100000000}" >input
	fails_with '"method" is too wide for 4-byte pointers'
	printf '\n \n' >input
	fails_with 'is empty but for blank lines'
}

@test "pretty-printed JSON and arrays are told to use jq -c" {
	jq . "$SMALL.jsonl" >input
	fails_with 'each object must be on one line, as from jq -c'
	sed 's/,/,\n/' "$SMALL.jsonl" >input
	fails_with 'each object must be on one line, as from jq -c'
	jq -s . "$SMALL.jsonl" >input
	fails_with "as from jq -c '.[]'"
	jq -cs . "$SMALL.jsonl" >input
	fails_with "unpack an array with jq -c '.[]'"
}

@test "UTF-16 is named, with or without a byte order mark" {
	for order in LE BE; do
		for mark in '' $'\xef\xbb\xbf'; do
			echo "$mark$HEADER" | iconv -f UTF-8 -t UTF-16$order >input
			fails_with 'is UTF-16'
			holds "$(<message)" 'JSON Lines must be saved as UTF-8'
		done
	done
}

@test "a cut last line gives the lines before it and status 3" {
	printf '%s\n%s\n%s' "$HEADER" "$ENTER" '{"type":"gc_moves","moves":[{"from":8,"to":16}' >input
	run -3 mlpd-cat input
	holds "$output" "$ENTER"
	holds "$output" 'the last line is cut short'
}

@test "limits: 64 levels of nesting" {
	local nested
	nested=$(repeat 63 '[')$(repeat 63 ']')
	same "$(through_mlpd "$HEADER" "${ENTER%\}},\"a\":$nested,\"b\":\"\\\"$(repeat 99 '[')\"}")" "$ENTER"
	refused "${ENTER%\}},\"a\":[$nested]}" 'past the limit of 64 levels of nesting'
}

@test "limits: 1 MiB for a name" {
	named() {
		printf '%s\n{"type":"aot_id","name":"' "$HEADER"
		repeat "$1" x
		echo '"}'
	}
	same "$(named 1048576 | mlpd-cat -f mlpd | events | jq '.name | length')" 1048576
	named 1048577 >input
	fails_with '"name" is past the limit of 1 MiB for a name'
}

@test "limits: 65,536 frames" {
	thrown() {
		echo "$HEADER"
		jq -cn "{type: \"throw\", time: 0, thread: 1, frames: [range($1)]}"
	}
	same "$(thrown 65536 | mlpd-cat -f mlpd | events | jq -c '.frames | [length, last]')" '[65536,"0xffff"]'
	thrown 65537 >input
	fails_with '"frames" is past the limit of 65,536 frames'
}

@test "limits: 256 MiB for a line" {
	echo "$HEADER" >input
	truncate -s 1G input
	fails_with 'the line is past the limit of 256 MiB'
}

# bats test_tags=threads
@test "threads give the same events and line numbers, however the lines end" {
	"$UNITS/jobs" line_endings
}

# bats test_tags=threads
@test "threads give the same around a header, a variant, gzip or a faulty line" {
	"$UNITS/jobs" odd_lines
}

# bats test_tags=threads
@test "threads hold back no line of a stalled pipe" {
	"$UNITS/jobs" stalled_lines
}
