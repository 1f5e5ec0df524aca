#!/usr/bin/env bats
# The examples of the README, the manual and --help, taken from there and run as they stand.
# recipes.bats has the RECIPES of mlpd(7), ../project/manual.bats the examples that show their output,
# ../project/install.bats those in C, and ../agent/record.bats the systemd unit.
load helpers
load ../heap

# Fifteen seconds of a game that has all that the examples ask about.
game() {
	local frame time
	classes Game.Texture System.String
	cat <<-'EOF'
		name a Game.Game:Main ()
		name b Game.Game:Update ()
		0 1 thread_name "name":"Main"
		0 2 thread_name "name":"Worker 1"
		0 1 counter_info "counters":[{"index":1,"section":"system","name":"Working Set","kind":"long"}]
		0 1 counter_values "values":[{"index":1,"kind":"long","raw":4096}]
		0 1 symbol "address":"0x0","size":0,"name":"mlpd:begin=f4240,1,0 GET /orders"
		0 1 symbol "address":"0x0","size":0,"name":"mlpd:end=20000000,1"
		0 1 throw "object":"0x8","frames":["0xa"]
	EOF
	for ((frame = 1; frame <= 60; frame++)); do
		time=$((frame * 250000000 - 50000000))
		cat <<-EOF
			$time 1 enter b
			$time 1 alloc "vtable":"0xa","object":"0x${frame}00","size":1000000,"frames":["0xb"]
			$time 1 alloc "vtable":"0xb","object":"0x${frame}08","size":32,"frames":["0xb"]
			$time 1 sample "ips":["0x1"],"frames":["0xa","0xb"]
			$time 2 sample "ips":["0x1"],"frames":["0xb"]
			$((time + 1000000)) 1 leave b
		EOF
		((frame % 15)) || seq -f '%g00 a 1000000' $frame | snapshot $((time + 2000000))
	done
}

# The files that the examples name.
setup_file() {
	local name
	mkdir "$BATS_FILE_TMPDIR/given" && cd "$BATS_FILE_TMPDIR/given" || return
	game | trace 17 | mlpd-cat -o app.mlpd
	for name in game before after main new; do
		cp app.mlpd $name.mlpd
	done
	mlpd-report -o main.json main.mlpd
	cp "$DATA/v11-alloc.mlpd.gz" old.mlpd
	cp "$DATA/v17-killed.mlpd.gz" killed.mlpd

	cp "$ROOT/tests/programs/Game.cs" app.cs
	mcs -debug app.cs
	cp app.exe game.exe
	cp app.exe server.exe
	printf '#!/bin/sh\nexec mono app.exe\n' | tee start.sh >godot
	printf '#!/bin/sh\n: >up\nuntil [ -e signalled ]; do sleep 0.01; done\nexec mono app.exe\n' >server.sh
	chmod +x start.sh godot server.sh
}

# What a person does without thinking: signal a server once it is up, and wait for it.
prologue() {
	cat <<-'EOF'
		kill() { until [[ -e up ]]; do sleep 0.01; done; command kill "$@"; : >signalled; wait "$2"; }
		PATH=$PWD:$PATH HOME=$PWD
	EOF
}

# works EXAMPLE: in a folder of its own, it ends as it should and gives all that it promises.
works() {
	local wanted=0 status=0 shell=(bash -eo pipefail ../example.sh) file
	case $1 in
	*killed.mlpd*) wanted=3 ;;
	*Texture=0*) wanted=4 ;;
	# In this zone it is now a minute past three.
	*'--from 15:00 '*) shell=(env "TZ=XXX+$(date -ud '15 hours ago 1 minute ago' +%H:%M)" "${shell[@]}") ;;
	# Mono's own profiler listens on every interface.
	*--profile=log*) shell=(unshare -rn sh -c 'ip link set lo up; exec "$@"' sh "${shell[@]}") ;;
	esac
	rm -rf work && cp -a "$BATS_FILE_TMPDIR/given" work
	find work -type f -exec touch -d yesterday {} +
	{ prologue && echo "${1// && /$'\n'}"; } >example.sh
	(cd work && timeout 120 "${shell[@]}") </dev/null >printed 2>said || status=$?
	same "$1: $status" "$1: $wanted" || { cat said && return 1; }
	[[ -s printed || -n $(find work -type f -mmin -60 -size +0) ]] || same "$1" 'some output'
	while read -r _ file; do
		[[ $file == - || -n $(find work -path "work/${file//%[tn]/*}" -mmin -60 -size +0) ]] || same "$1" "a new $file"
	done < <(grep -Eo -- ' -o [^ ]+' <<<"$1")
}

# all_work AT_LEAST: the examples on standard input, each ended by a NUL.
all_work() {
	local example count=0
	while IFS= read -rd '' example; do
		works "$example"
		((++count))
	done
	((count >= $1)) || same "$count examples" "$1 or more"
}

@test "the examples of every --help work" {
	for tool in $(tools); do
		"$tool" --help | sed '1,/^Examples:/d' | tr '\n' '\0' >examples
		all_work 2 <examples
	done
}

@test "every display of the manual that has a command works" {
	plain "$ROOT"/man/*.[157] | awk '
		/^\.SH/ { elsewhere = $2 == "RECIPES" }
		/^\.EE/ && !elsewhere && text ~ /^(mlpd-[a-z-]+|mcs|mono|unshare) / { printf "%s%c", text, 0 }
		{ text = /^\.EX/ ? "" : text $0 "\n" }' >examples
	all_work 22 <examples
}

@test "each way of recording in mlpd(7) works" {
	plain "$ROOT/man/mlpd.7" | sed -En 's/^\.B ((mlpd-record|mono) .* app\.exe)$/\1/p' | tr '\n' '\0' >examples
	all_work 9 <examples
}

@test "the README's jobs find the slow line, the slow frame and the leak, and read a trace" {
	awk '/^```/ { is_output = !is_output } /^    / && !/^    make / && !is_output { text = text $0 "\n"; next }
		text { printf "%s%c", text, 0; text = "" }' "$ROOT/README.md" >examples
	mapfile -td '' jobs <examples
	same ${#jobs[@]} 6
	works "${jobs[0]}"
	holds "$(<printed)" 'Game.Game.Update() app.cs:1'
	holds "$(<printed)" "$(sed -n 's/.*%\(    18 .*\)/\1/p' "$ROOT/README.md")"
	works "${jobs[1]}"
	holds "$(<printed)" "--span 'Game.Game:Update ()' --began-at"
	works "${jobs[2]}"
	holds "$(<printed)" ' Game.Game.loaded'
	holds "$(<printed)" 'Native memory never freed'
	works "${jobs[3]}"
	grep -q Game work/three.html
	works "${jobs[4]}"
	holds "$(<printed)" 'Data version: 11'
	works "${jobs[5]}"
	grep -Eq '^ +120 alloc$' printed
}

@test "make has each target that the README names" {
	grep -Eo '(^    |`|sudo )make( [a-z-]+)+' "$ROOT/README.md" | sed 's/.*make //' | tr ' ' '\n' | sort -u >named
	holds "$(<named)" demo
	empty "$(sed -n 's/^\([a-z-]*\):.*/\1/p' "$ROOT/Makefile" | sort -u | comm -13 - named)"
}
