#!/usr/bin/env bats
# Source lines in the tools that read traces. tests/agent/lines.bats records them.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

LINES_TRACE=$DATA/agent/lines.mlpd.gz
SOURCE=$ROOT/tests/programs/Lines.cs

# state OPTION...: what --source makes of the file, and the text of line 13.
state() {
	mlpd-report -q --source Lines.Loops -f json "$@" "$LINES_TRACE" 2>said |
		jq -r '.source.methods[0] | "\(.file_state) \(.lines[] | select(.line == 13) | (.text // "")[-8:])"'
}

@test "without --lines, the lines of a method are one frame" {
	mlpd-stack -q --lines --short-names --stack Loops "$LINES_TRACE" >apart
	same "$(sed 's/.*;//; s/ [0-9]*$//' apart)" "$(printf 'Lines:Loops Lines.cs:%s\n' 13 14 15)"
	same "$(mlpd-stack -q --short-names --stack Loops "$LINES_TRACE")" "Lines:Main;Lines:Loops $(total apart)"
	holds "$(mlpd-report --reports=monitor --lines "$LINES_TRACE")" 'Lines:Contend () Lines.cs:49'
}

@test "the filter, conversion and JSON Lines keep lines, and the classes of throws" {
	local wanted command
	wanted=$(mlpd-stack --of throws --lines "$LINES_TRACE")
	holds "$wanted" Lines.cs:31
	for command in 'mlpd-filter --type throw' 'mlpd-filter --thread Main --from 1ms' mlpd-cat \
		'mlpd-cat --data-version '{4,11,14}; do
		$command -q "$LINES_TRACE" >t
		same "$(stack --of throws --lines)" "$wanted"
		holds "$(mlpd-report --reports=exception t)" '2 System.IndexOutOfRangeException'
	done
}

@test "speedscope gets the file and the line of a frame" {
	mlpd-stack -q --lines -f speedscope "$LINES_TRACE" |
		jq_true '[.shared.frames[] | select(.name | contains("Loops")) | [.file, .line]] | sort
			== [["/src/Lines.cs", 13], ["/src/Lines.cs", 14], ["/src/Lines.cs", 15]]'
}

@test "--source gives each line its self and total weight, for any weight" {
	cp "$SOURCE" .
	run -0 mlpd-report --source Lines.Fail --of throws "$LINES_TRACE"
	same "${lines[0]}" 'Lines.Fail in /src/Lines.cs: 4 self, 5 total of 6 throws (83.3%)'
	holds "$output" '    1     1  16.7%    31              throw new InvalidOperationException (); // throw'
	holds "$output" '    .     .           34          if (how == 2)'
	holds "$output" '    .     1  16.7%    36          return sum + int.Parse ("x"); // parse'
}

@test "a source file is the same whatever its line ends, byte order mark or folder" {
	mkdir windows moved moved/src
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$SOURCE"; } >windows/Lines.cs
	same "$(state --source-dir windows)" 'same // three'
	cp "$SOURCE" moved/src
	echo other >moved/Lines.cs
	same "$(state --source-dir moved)" 'same // three'
	empty "$(<said)"
}

@test "a missing or changed source file is told, and the weights stay" {
	same "$(state)" 'missing '
	holds "$(<said)" 'cannot find /src/Lines.cs under the current folder; name its folder with --source-dir'
	sed 's/three/other/' "$SOURCE" >Lines.cs
	same "$(state)" 'different // other'
	holds "$(<said)" 'Lines.cs is not the file that was compiled'
	run -1 mlpd-report --source Loops --source-dir Lines.cs "$LINES_TRACE"
	holds "$output" 'not a folder'
}

@test "a path in a trace does not lead out of the folder" {
	local path
	mkdir inside
	echo secret >secret.cs
	for path in "$PWD/secret.cs" ../secret.cs 'a\\..\\..\\secret.cs'; do
		trace 17 >t <<-EOF
			name a Game:Run ()
			0 1 symbol "address":"0x0","size":0,"name":"mlpd:line=a,1,1,1 $path"
			1 1 sample "ips":[],"frames":["0xa"]
		EOF
		mlpd-report --source Run --source-dir inside -f json t | jq_true '.source.methods[0].file_state == "missing"'
	done
}

@test "a trace or a method without lines says how to get them" {
	run -1 mlpd-report --source AlphaLeaf "$DATA/v17-sample.mlpd.gz"
	holds "$output" 'mlpd-record --lines'
	run -0 --separate-stderr mlpd-stack --lines "$DATA/v17-sample.mlpd.gz"
	holds "$stderr" 'mlpd-record --lines'
	run -1 mlpd-report --source int.Parse --of throws "$LINES_TRACE"
	holds "$output" 'int:Parse (string) has no source lines: it is precompiled'
	run -1 mlpd-report --source Lines.Lops "$LINES_TRACE"
	holds "$output" "the nearest names are 'Lines:Loops (int,long)'"
}
