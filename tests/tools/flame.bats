#!/usr/bin/env bats
# mlpd-stack's flame graphs, speedscope files and comparisons, as far as they need no browser.
load ../helpers
load ../flame

# titles FILE: the tooltips of an SVG, in its order.
titles() {
	xmllint --noout "$1" && sed -n 's/^<g><title>\(.*\)<\/title>.*/\1/p' "$1"
}

# box FILE NAME ATTRIBUTE...: those of the first box with that name.
box() {
	local attribute values=()
	for attribute in "${@:3}"; do
		values+=("$(xmllint --xpath "string(//*[starts-with(*[1], '$2 (')]/*[2]/@$attribute)" "$1")")
	done
	echo "${values[*]}"
}

page_data() {
	sed -n '/<script id="data"/,/<\/script>/p' "$1" | sed '1s/^[^>]*>//; $s/<\/script>$//'
}

two_threads() {
	allocations <<-'EOF'
		Main 500 Run;Parse
		Main 250 Run
		Worker 1250 Run;Draw;Parse
	EOF
}

before_and_after() {
	allocations >before <<-'EOF'
		Main 100 Run;Gone
		Main 100 Run;Same
		Main 200 Run;Grows
	EOF
	allocations >after <<-'EOF'
		Other 500 Run;Grows
		Main 200 Run;New
		Main 100 Run;Same
	EOF
}

@test "an SVG has a box for each frame, as wide as its share, and no script" {
	two_threads >t
	mlpd-stack -q -o graph.svg t
	same "$(titles graph.svg)" 'all (2,000 bytes, 100.00%)
Run (2,000 bytes, 100.00%)
Draw (1,250 bytes, 62.50%)
Parse (1,250 bytes, 62.50%)
Item (1,250 bytes, 62.50%; self 1,250)
Item (250 bytes, 12.50%; self 250)
Parse (500 bytes, 25.00%)
Item (500 bytes, 25.00%; self 500)'
	same "$(box graph.svg Run x y width)" '16.00 122 1167.00'
	same "$(box graph.svg Draw x y width)" '16.00 104 729.00'
	run -1 grep -i script graph.svg
}

@test "a reversed SVG merges leaves, and ends in threads with --by-thread" {
	two_threads >t
	mlpd-stack -q --reverse --by-thread -o graph.svg t
	same "$(titles graph.svg | sed 's/ bytes.*//; s/ (/=/' | paste -sd' ')" \
		'all=2,000 Item=2,000 Parse=1,750 Draw=1,250 Run=1,250 [Worker]=1,250 Run=500 [Main]=500 Run=250 [Main]=250'
	same "$(box graph.svg '[Main]' x y width)" '746.00 140 291.00'
}

@test "frames too narrow to see still count, and the SVG says so" {
	allocations >t <<<$'Main 99999 Run;Wide\nMain 1 Run;Narrow'
	mlpd-stack -q -o graph.svg t
	holds "$(titles graph.svg)" 'Run (100,000 bytes, 100.00%)'
	run -1 grep Narrow graph.svg
	grep -q 'Frames under 0.01% are counted but not drawn' graph.svg
}

@test "a label that does not fit loses its namespace first and its method last" {
	allocations >t <<-'EOF'
		Main 780 Some.Space.Renderer:DrawA (int)
		Main 110 Some.Space.Renderer:DrawB (int)
		Main 70 Some.Space.Renderer:DrawC (int)
		Main 40 Some.Space.Renderer:DrawÉÉÉÉ (int)
	EOF
	same "$(mlpd-stack -q -f svg t | sed -n '/Renderer/s/.*>\(.*\)<\/text>.*/\1/p')" \
		$'Some.Space.Renderer:DrawA (int)\nRenderer:DrawB\nRend…:DrawC\nDrawÉ…'
}

@test "colours and the legend tell managed code, wrappers, helpers and native code apart" {
	trace 17 >t <<-'EOF'
		name a Managed
		name b (wrapper managed-to-native) Libc:crypt ()
		0 0 helper "kind":"monitor","address":"0x2000","size":16
		0 0 symbol "address":"0x9000","size":16,"name":"crypt"
		1 1 sample "ips":["0x2000"],"frames":["0xa"]
		2 1 sample "ips":["0x9000"],"frames":["0xa","0xb"]
		3 1 sample "ips":["0x9000"],"frames":["0xa","0xb"]
		4 1 sample "ips":["0x9000"],"frames":["0xa","0xb"]
	EOF
	mlpd-stack -q -o graph.svg t
	same "$(sed -n 's/^<rect.*>\(.*\)<\/text>/\1/p' graph.svg | paste -sd,)" \
		'Managed code,Wrapper or P/Invoke,JIT helper 25.00%,Native code 75.00%'
	[[ $(box graph.svg Managed fill) == '#f'* ]]
	[[ $(box graph.svg '(wrapper managed-to-native) Libc:crypt ()' fill) == '#'[cd]* ]]
	mlpd-stack -q -o page.html t
	same "$(page_data page.html | jq -r '.kinds as $k | [.names[] | $k[.[2]][0]] | join(" ")')" \
		'wrapper managed helper native thread'
}

@test "the SVG says when many samples have no managed frame" {
	trace 17 >t <<-'EOF'
		name a Managed
		1 1 sample "ips":["0x9000"],"frames":["0xa"]
		2 1 sample "ips":["0x9000"],"frames":[]
	EOF
	holds "$(mlpd-stack -qf svg t)" '2 samples; 50.00% have no managed frame.'
	holds "$(mlpd-stack -qf svg --by-thread t)" '2 samples; 50.00% have no managed frame.'
}

@test "every format has the total of the folded stacks, for each weight and old versions too" {
	local case weight file sum
	for case in samples:v04-sample samples:v10-sample samples:v17-sample call-time:v02-calls \
		calls:v17-calls alloc-bytes:v11-alloc alloc-count:v17-alloc throws:v17-calls; do
		weight=${case%:*} file=$DATA/${case#*:}.mlpd.gz
		sum=$(mlpd-stack -q --of "$weight" "$file" | total)
		for output in g.svg g.html g.json; do
			mlpd-stack -q --of "$weight" -o $output "$file"
		done
		holds "$(titles g.svg | tr -d , | sed -n 1p)" "all ($sum "
		same "$(page_data g.html | jq '.after | add')" "$sum"
		same "$(jq '[.profiles[].endValue] | add' g.json)" "$sum"
	done
}

@test "a speedscope file has each thread's stacks and units, and opens at the heaviest" {
	two_threads >t
	mlpd-stack -q -o out.json t
	same "$(unfold out.json)" \
		$'[Main];Run;Item 250\n[Main];Run;Parse;Item 500\n[Worker];Run;Draw;Parse;Item 1250'
	same "$(jq -c '[.activeProfileIndex, (.profiles[] | .unit, .endValue)]' out.json)" \
		'[1,"bytes",750,"bytes",1250]'
	mlpd-stack -q --reverse -o out.json t
	same "$(unfold out.json)" \
		$'[Main];Item;Parse;Run 500\n[Main];Item;Run 250\n[Worker];Item;Parse;Draw;Run 1250'
}

@test "speedscope's stacks are the folded ones of a real trace, both ways up" {
	local options=(-q --by-thread --short-names "$DATA/v17-calls.mlpd.gz")
	for way in --of=call-time --reverse; do
		mlpd-stack "${options[@]}" $way -o out.json
		unfold out.json | cut -d';' -f2- | sort | cmp - <(mlpd-stack "${options[@]}" $way)
	done
	same "$(jq -r '.profiles[0].unit' out.json)" nanoseconds
}

@test "names and titles stay text" {
	local name='</script><b>&amp"]]><!--\@data'
	allocations <<<"<i> 8 $name;bell"$'\a' >t
	for output in g.svg g.html g.json; do
		mlpd-stack -q --by-thread --title "$name"$'\xff' -o $output t
	done
	same "$(xmllint --xpath 'string((//*[local-name() = "title"])[3])' g.svg)" \
		"$name (8 bytes, 100.00%)"
	same "$(xmllint --xpath 'string(/*/*[local-name() = "text"])' g.svg)" "$name�"
	same "$(unfold g.json)" "[<i>];[<i>];$name;bell�;Item 8"
	same "$(page_data g.html | jq -r '.title, .names[0][0]')" "$name�"$'\n'"$name"
	[[ $(page_data g.html) != *'<'* ]]
}

@test "the page refers to no other file" {
	two_threads | mlpd-stack -qf html >page
	same "$(grep -Eio '(src|href)=[^ >]*|https?:|url\(|@include|@import' page)" 'href="data:,"'
}

@test "the bytes do not depend on ids, the order of events, a pipe or the locale" {
	local stacks=$'Main 5 B;A\nWorker 5 A;B\nMain 5 A;C\nWorker 2 C'
	allocations <<<"$stacks" >one
	tac <<<"$stacks" | allocations >other
	allocations <<<'Main 7 A' >tiny
	for format in folded svg html speedscope; do
		mlpd-stack -qf $format one >wanted
		gzip <other | LC_ALL=C.UTF-8 mlpd-stack -qf $format | cmp - wanted
	done
	for format in folded svg html; do
		mlpd-stack -qf $format --normalize --diff one tiny >wanted
		gzip <other | mlpd-stack -qf $format --normalize --diff - tiny | cmp - wanted
	done
}

@test "a stack of 65,536 frames fits every format" {
	deep >t
	ulimit -s 512
	same "$(mlpd-stack -qf svg t | tee g.svg | grep -c '<title>Down')" 65531
	xmllint --noout g.svg
	mlpd-stack -q --diff t -o g.html t
	same "$(page_data g.html | jq -c '[(.depth | max), (.before | add)]')" '[65537,65536]'
	same "$(mlpd-stack -qf speedscope t | jq '.profiles[0].events | length')" 131072

	sed -i '$i {"type":"throw","time":65536,"thread":"0x1"}' t
	same "$(mlpd-stack -qf svg --reverse --of throws t | grep -c '<title>Down (1 throw,')" 65536
}

@test "weights that pass 64 bits together are refused" {
	trace 17 >t <<-'EOF'
		1 1 alloc "vtable":"0x20","size":9000000000000000000
		1 1 alloc "vtable":"0x28","size":9000000000000000000
	EOF
	holds "$(mlpd-stack -qf svg t)" 'all (18,000,000,000,000,000,000 bytes, 100.00%)'
	run -1 mlpd-stack -qf svg t t
	holds "$output" 'more than 64 bits'
}

@test "--diff gives sorted lines of both weights, by name" {
	before_and_after
	same "$(mlpd-stack -q --diff before after)" 'Run;Gone;Item 100 0
Run;Grows;Item 200 500
Run;New;Item 0 200
Run;Same;Item 100 100'
	same "$(mlpd-stack -q --diff before --diff before --reverse --by-thread after)" \
		'Item;Gone;Run;[Main] 200 0
Item;Grows;Run;[Main] 400 0
Item;Grows;Run;[Other] 0 500
Item;New;Run;[Main] 0 200
Item;Same;Run;[Main] 200 100'
}

@test "each column of a real comparison is that trace's own folded output" {
	local old=$DATA/v11-calls.mlpd.gz new=$DATA/v17-calls.mlpd.gz
	mlpd-stack -q --diff "$old" "$new" >both
	holds "$(<both)" Work.
	sort -c both
	sed -E '/ 0 [0-9]+$/d; s/ [0-9]+$//' both | sort | cmp - <(mlpd-stack -q "$old")
	sed -E '/ 0$/d; s/ [0-9]+( [0-9]+)$/\1/' both | sort | cmp - <(mlpd-stack -q "$new")
}

@test "--normalize scales the base to exactly the same total" {
	before_and_after
	same "$(mlpd-stack -q --diff before --normalize after | cut -d' ' -f2 | paste -sd' ')" \
		'200 400 0 200'
	allocations >thirds <<<$'Main 3000000000000 A\nMain 3000000000000 B\nMain 3000000000000 C'
	allocations >large <<<'Main 1000000000000000 A'
	same "$(mlpd-stack -q --diff thirds --normalize large | cut -d' ' -f2 | paste -sd' ')" \
		'333333333333333 333333333333334 333333333333333'
	holds "$(mlpd-stack -qf svg --diff before --normalize after)" \
		'800 bytes, and a base scaled from 400'
}

@test "in a compared SVG what grew is red, and what vanished is there in blue" {
	before_and_after
	mlpd-stack -q --diff before -o graph.svg after
	same "$(titles graph.svg | grep -v ^Item)" 'all (400 bytes before, 800 after: +400, +100.00%)
Run (400 bytes before, 800 after: +400, +100.00%)
Gone (100 bytes before, 0 after: gone)
Grows (200 bytes before, 500 after: +300, +150.00%)
New (0 bytes before, 200 after: new)
Same (100 bytes before, 100 after: no change)'
	same "$(box graph.svg Gone width fill)" '96.33 #5b9bf0'
	same "$(box graph.svg New width fill)" '193.67 #f4685c'
	same "$(box graph.svg Same width fill)" '193.67 #e4e6ea'
}

@test "both sides of --diff have one weight, or it fails and says whose fault that is" {
	local calls=$DATA/v17-calls.mlpd.gz allocs=$DATA/v17-alloc.mlpd.gz
	same "$(mlpd-stack -q --diff "$calls" "$allocs" | sed -E 's/ [0-9]+$//' | total)" \
		"$(mlpd-stack -q --of alloc-bytes "$calls" | total)"
	run -1 mlpd-stack -q --diff "$allocs" "$calls"
	holds "$output" 'mlpd-stack: --diff: no calls: the trace holds allocations (--of alloc-bytes)'
	run -3 mlpd-stack -q --of alloc -o out --diff "$DATA/v17-killed.mlpd.gz" "$calls"
	holds "$output" v17-killed
}

@test "options that have no meaning together are refused" {
	run -2 mlpd-stack --diff a -o out.json b
	holds "$output" 'speedscope cannot show a comparison; --diff works with -f folded, svg and html'
	run -2 mlpd-stack --normalize a
	holds "$output" '--normalize scales the trace of --diff BASE'
	run -2 mlpd-stack --diff - </dev/null
	holds "$output" 'standard input cannot be both sides'
	run -2 mlpd-stack --title Hello a
	holds "$output" 'folded stacks have no title'
}
