#!/usr/bin/env bats
# mlpd-report's summary, and its --explain.
# shellcheck disable=SC2154 # `run` sets the output
load ../helpers

# summary FILTER OPTION...
summary() {
	mlpd-report --reports=summary -f json "${@:2}" | jq -c ".summary | $1"
}

@test "the summary splits samples among the program, the library, the compiler and the collector" {
	trace 17 mlpd:sample=100,gc >t <<-'EOF'
		0 1 jit "method":"0xa","address":"0x1000","size":16,"name":"Game:Run ()"
		0 1 jit "method":"0xb","address":"0x2000","size":16,"name":"System.Text.StringBuilder:Append (char)"
		1 1 sample "ips":["0x1001"],"frames":["0xa"]
		2 1 sample "ips":["0x2001"],"frames":["0xa","0xb"]
		3 1 sample "ips":["0x2001"],"frames":["0xa","0xb"]
		11 1 sample "ips":["0x9000"],"frames":["0xa"]
		11 2 sample "ips":["0x9000"],"frames":[]
		20 1 symbol "address":"0x0","size":0,"name":"mlpd:compiling=f424a,f4254"
		30 1 gc_phase "phase":"stopping","generation":0
		31 1 sample "ips":["0x9000"],"frames":["0xa"]
		40 1 gc_phase "phase":"restarted","generation":0
		name 4 [no stack]
		50 1 sample "ips":[],"frames":["0x4"]
	EOF
	same "$(summary .cpu t)" '{"own":1,"library":2,"compiling":1,"collecting":1,"native":1,"waiting":0,"unseen":1}'
	same "$(summary .methods t)" '[{"name":"Game.Run()","samples":5}]'
}

@test "the summary says what a trace cannot tell" {
	same "$(summary .cpu.compiling "$DATA/v11-sample.mlpd.gz")" null
	run -0 mlpd-report --reports=summary "$DATA/v11-sample.mlpd.gz"
	holds "$output" '? JIT compiling: not recorded'
	holds "$output" 'Classes allocated: not recorded; use mlpd-record --alloc'
	holds "$output" '44.6% Work.Cpu.AlphaLeaf(int)'
}

@test "the summary of any trace fits a screen, and each command that it suggests works" {
	local name command
	cp "$ROOT/tests/programs/Lines.cs" .
	for name in agent/lines agent/native v02-alloc v04-sample v13-coverage v17-calls v17-heapshot; do
		cp "$DATA/$name.mlpd.gz" "it's a trace"
		mlpd-report -q --reports=summary "it's a trace" >shown
		(($(wc -l <shown) <= 30))
		sed -n 's/^[A-Za-z ]*: \(mlpd-.*\)/\1/p' shown >commands
		holds "$(<commands)" mlpd-
		while read -r command; do
			sh -c "$command -q" >printed
			[[ -s printed ]]
		done <commands
	done
}

@test "a note names --no-native when parts of Mono without names lead the table" {
	trace 17 mlpd:sample=100 >t <<-'EOF'
		name a Game:Run ()
		0 1 symbol "address":"0x9000","size":16,"name":"mono-sgen+0xd6700"
		1 1 sample "ips":["0x9000"],"frames":["0xa"]
	EOF
	run -0 --separate-stderr mlpd-report --reports=sample t
	holds "$stderr" '--no-native'
	holds "$stderr" mono-runtime-dbg
	run -0 --separate-stderr mlpd-report --reports=sample --no-native t
	empty "$stderr"
}

# service VALID QUERY NATIVE: a trace with so many samples under each, spread over many leaves.
service() {
	awk -v valid="$1" -v query="$2" -v native="$3" '
		function put(count, frames, leaves, i) {
			for (i = 0; i < count; i++)
				printf "%d 1 sample \"ips\":[\"0x9%03x\"],\"frames\":[%s]\n", ++time, i % leaves, frames
		}
		BEGIN {
			print "name a Svc:Main ()\nname b Svc:Handle ()\nname c Svc:Render ()\nname d Svc:Valid ()"
			print "name e Svc:Query ()\nname f System.Text.RegularExpressions.Regex:.ctor ()"
			put(valid, "\"0xa\",\"0xb\",\"0xc\",\"0xd\",\"0xf\"", 50)
			put(100, "\"0xa\",\"0xb\",\"0xc\"", 1)
			put(query, "\"0xa\",\"0xb\",\"0xe\"", 3)
			put(native, "\"0xa\"", 7)
		}' | trace 17 mlpd:sample=100
}

# causes OPTION...: "NAME CHANGE NOISE" for each row.
causes() {
	mlpd-report -q --explain -f json "$@" | jq -r '.explain.methods[] | "\(.name) \(.change) \(.noise)"'
}

@test "--explain names the deepest method behind a change, and marks what is noise" {
	service 130 400 370 >before
	service 30 415 360 >after
	same "$(causes --diff before after)" $'Svc.Valid() -100 false\nSvc.Query() 15 true\nSvc.Main() -10 true'
	run -0 mlpd-report -q --diff before --explain after
	holds "$output" $'130  13.0%          30   3.3%        -100 Svc.Valid()\n'
	holds "$output" 'mostly System.Text.RegularExpressions.Regex.Regex()'
	holds "$output" 'Svc.Query() (within noise)'
}

@test "--explain finds two changes that cancel out, and none between like runs" {
	service 300 100 300 >before
	service 100 300 300 >after
	same "$(causes --diff before after | sort)" $'Svc.Query() 200 false\nSvc.Valid() -200 false'
	service 310 95 290 >after
	holds "$(mlpd-report -q --diff before --explain after)" 'No method has changed by more than sampling noise.'
	holds "$(cat before before | mlpd-report -q --diff before --explain --normalize)" 'No method has changed.'
}

@test "--explain needs a trace as its base, and a plain comparison of samples points to it" {
	service 1 1 1 >t
	mlpd-report -o saved.json t
	run -1 mlpd-report --diff saved.json --explain t
	holds "$output" 'a saved report has no stacks'
	run -2 mlpd-report --explain t
	run -0 --separate-stderr mlpd-report --diff t t
	holds "$stderr" --explain
}
