#!/usr/bin/env bats
# What all tools do the same way.
load ../helpers

TOOLS=$(tools)
READERS=$(grep -v 'mlpd-record\|mlpd-top' <<<"$TOOLS")
TRACE=$DATA/v17-sample.mlpd.gz

@test "help fits a screen and ends with examples, and there is a version" {
	for tool in $TOOLS; do
		"$tool" --help >help
		(($(wc -l <help) <= 32 && $(wc -L <help) <= 80))
		holds "$(sed -n '/^Examples:/,$p' help)" "$tool "
		[[ $("$tool" --version) =~ ^$tool\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	done
}

@test "completion offers every option of the help, and the manual has all that it offers" {
	for tool in $TOOLS; do
		"$tool" --complete - | sed 1d | sort >offered
		empty "$(uniq -d offered)"
		"$tool" --help | sed '/^Examples:/,$d' | grep -Eo -- '--[a-z-]+' | sort -u >helped
		empty "$(comm -13 offered helped)"
		plain "$ROOT"/man/{"$tool.1",mlpd-filter.1,mlpd.7} | grep -Eo -- '--[a-z-]+' | sort -u >documented
		empty "$(comm -23 offered documented)"
	done
}

@test "wrong usage ends with 2 and names the mistake" {
	run -2 mlpd-stack --rev "$TRACE"
	holds "$output" "unknown option '--rev'; did you mean '--reverse'?"
	run -2 mlpd-stack -of calls "$TRACE"
	holds "$output" "did you mean '--of'?"
	run -2 mlpd-stack "$TRACE" --of
	holds "$output" '--of needs a value'
	run -2 mlpd-stack --of time "$TRACE"
	holds "$output" 'takes samples, '
	run -2 mlpd-stack --idle=yes "$TRACE"
	holds "$output" '--idle takes no value'
	run -2 mlpd-cat -f xml "$TRACE"
	holds "$output" "unknown format 'xml'; --format takes jsonl, text, mlpd"
}

@test "a mistyped value lists what completion offers" {
	local tool option values checked=0
	for tool in $TOOLS; do
		for option in $("$tool" --complete - | sed 1d); do
			values=$("$tool" --complete "$option=" | sed 1d | paste -sd,)
			[[ -n $values ]] || continue
			run -2 "$tool" "$option=wrong" "$TRACE"
			holds "$output" "${values//,/, }"
			((++checked))
		done
	done
	((checked >= 30))
}

@test "-f takes what the extension of -o does, and an unknown extension is told" {
	for tool in ${READERS/mlpd-to-pprof/}; do
		"$tool" -q -o by-name.json "$DATA/v17-heapshot.mlpd.gz"
		"$tool" -q -f json "$DATA/v17-heapshot.mlpd.gz" | cmp - by-name.json
	done
	run -0 mlpd-stack --of samples -o graph.png "$TRACE"
	holds "$output" 'no format goes by .png, so graph.png gets the default'
	mlpd-stack -q "$TRACE" | cmp - graph.png
}

@test "options may follow files, and -- ends them" {
	cp "$TRACE" ./--idle
	same "$(mlpd-stack -q -- --idle)" "$(mlpd-stack "$TRACE" --of=SAMPLES -qfFolded)"
}

@test "an empty file, text, a directory and a missing file each get their own error" {
	touch empty
	echo 'Dear diary' >text
	mkdir folder
	for tool in $READERS; do
		run -1 "$tool" empty
		holds "$output" "$tool: empty: "
		holds "${output#*: empty: }" empty
		run -1 "$tool" text
		holds "$output" "$tool: text: "
		holds "$output" 'not a'
		run -1 "$tool" folder
		same "$output" "$tool: folder: is a directory, not a trace"
		run -1 "$tool" $'no\e[1m'
		same "$output" "$tool: no�[1m: cannot open: No such file or directory"
	done
}

@test "after damage the rest is read, and told once though it is read twice" {
	gzip -dc "$TRACE" >t
	local second
	second=$(grep -aboF $'\x01LPM' t | sed -n '2s/:.*//p')
	printf XXXX | dd of=t bs=1 seek="$second" conv=notrunc status=none
	run -3 mlpd-stack -q -o stacks t
	same "${#lines[@]}" 1
	holds "$output" "t: byte $second: "
	grep -q AlphaLeaf stacks
}

@test "the name of the output picks the format and compression" {
	mlpd-cat -o a.MLPD.gz "$TRACE"
	gzip -dc a.MLPD.gz | cmp - <(gzip -dc "$TRACE")
	mlpd-cat -o a.txt "$TRACE"
	mlpd-cat -f text "$TRACE" | cmp - a.txt
	mlpd-cat -o a.other "$TRACE"
	mlpd-cat -z "$TRACE" | gzip -dc | cmp - a.other
	mlpd-stack -qz "$TRACE" | gzip -dc | cmp - <(mlpd-stack -q "$TRACE")
}

@test "-o replaces its file only when the result is whole, and may name the input" {
	mkdir out
	echo old >out/kept
	run -1 mlpd-cat -o out/kept "$TRACE" missing
	same "$(ls -A out) $(<out/kept)" 'kept old'

	install -m 640 "$TRACE" out/t
	ln -s out/t link
	mlpd-cat -f mlpd -o link link
	gzip -dc "$TRACE" | cmp - out/t
	same "$(stat -c %a out/t) $(readlink link)" '640 out/t'
}

@test "a signal leaves the old output and no temporary file" {
	mkdir out
	echo old >out/kept
	mkfifo input
	mlpd-cat -o out/kept input 3>&- &
	exec 4>input
	kill -TERM $!
	wait $! || same $? 143
	exec 4>&-
	same "$(ls -A out) $(<out/kept)" 'kept old'
}

@test "a FIFO is written directly, and a file is not appended to itself" {
	mkfifo fifo
	mlpd-stack -q -o fifo "$TRACE" 3>&- &
	cmp fifo <(mlpd-stack -q "$TRACE")
	wait $!
	[[ -p fifo ]]
	cp "$TRACE" t
	run -1 sh -c 'mlpd-cat t >>t'
	holds "$output" 'the input is also the output'
}

@test "a failed write is a failure, and a closed pipe is silent" {
	cat "$TRACE" "$DATA/v17-heapshot.mlpd.gz" >t
	for tool in $READERS; do
		run -1 "$tool" -q -o /dev/full t
		same "$output" "$tool: /dev/full: cannot write: No space left on device"
	done
	run -0 bash -c "trap '' PIPE; mlpd-cat '$TRACE' | head -c 2"
	same "$output" '{"'
}

@test "a terminal gets neither binary data nor a wait for input" {
	run -2 on_terminal mlpd-cat -f mlpd "'$TRACE'"
	holds "$output" 'will not write binary data to a terminal'
	run -2 on_terminal mlpd-stack
	holds "$output" 'Usage: mlpd-stack [OPTION]... [FILE]...'
}

@test "slow work shows progress on a terminal, unless -q" {
	gzip -dc "$DATA/v17-calls.mlpd.gz" >t
	echo 'sleep 1.2; cat t t t t' >slow
	run -0 on_terminal 'sh slow | mlpd-stack -o stacks'
	holds "$output" 'mlpd-stack: reading, '
	run -0 on_terminal 'sh slow | mlpd-stack -q -o stacks'
	empty "$output"
}

@test "without a temporary folder only a pipe that must be read twice fails" {
	gzip -dc "$DATA/v17-calls.mlpd.gz" | TMPDIR=missing mlpd-stack -q >stacks
	grep -q AlphaLeaf stacks
	run -1 sh -c "gzip -dc '$TRACE' | TMPDIR=missing mlpd-stack"
	holds "$output" 'cannot keep a copy of the input in missing (set TMPDIR)'
}
