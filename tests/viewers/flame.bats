#!/usr/bin/env bats
# mlpd-stack's page in Chromium, and its speedscope files in speedscope.
load helpers
load ../flame

# shows PAGE WANTED [dark] <STEPS
shows() {
	drive flame "$1" "${@:3}" >shown
	same "$(<shown)" "$2"
}

# page OPTION...: Draw takes the first 60% of Run, and the hostile name the next 30%.
page() {
	allocations <<-'EOF' | mlpd-stack -q -o page.html "$@"
		Main 300 Run;</script><b>;Parse
		Main 100 Run
		Worker 400 Run;Draw;Parse;Parse
		Worker 200 Run;Draw
	EOF
}

@test "the page's script passes a strict type check" {
	"$VIEWERS/node_modules/.bin/tsc" --allowJs --checkJs --strict --noEmit --skipLibCheck \
		--noUnusedLocals --target es2022 "$ROOT"/formats/flame/*.js
}

@test "hovering gives exact figures, a click zooms, and a name of markup stays text" {
	page --title '<b>Mine'
	shows page.html '<b>Mine | 1,000 bytes | Managed code | Allocated class
Parse Managed code Total 400 bytes 40.00% Self 0 bytes 0.00% In all stacks 700 bytes 70.00%
</script><b> Managed code Total 300 bytes 30.00% Self 0 bytes 0.00%

300 bytes, 30.00% · </script><b>
Item Allocated class Total 300 bytes 30.00% Self 300 bytes 30.00% In all stacks 1,000 bytes 100.00% Of the zoom 100.00%
1
Draw Managed code Total 600 bytes 60.00% Self 0 bytes 0.00%' <<-'EOF'
		print h1, #summary, #legend li
		hover 3 20
		hover 2 70
		hover 4 95
		click 2 70
		print #status
		hover 4 95
		count b
		push Reset zoom
		hover 2 50
	EOF
}

@test "a search marks frames, counts each stack once, and visits the matches" {
	page
	shows page.html 'Matched 70.00%: 700 bytes
#f078d2
Matched 70.00%: 700 bytes · 2 of 2 | 300 bytes, 30.00% · Parse
Matched 30.00%: 300 bytes
Matched 90.00%: 900 bytes
No match
Not a regular expression
No match' <<-'EOF'
		search pars
		print #matched
		colour 3 30
		keys Enter Enter
		print #matched, #status
		search </script><b>
		print #matched
		search /^(Draw|Parse)$/
		print #matched
		search "Pars"
		print #matched
		search /(/
		print #matched
		search Worker
		print #matched
	EOF
}

@test "the page reverses, picks a thread, and makes threads frames" {
	page
	shows page.html 'All threads (2) | Worker (60.00%) | Main (40.00%)
Parse Managed code From here 700 bytes 70.00%
</script><b> Managed code From here 300 bytes 30.00%
400 bytes | Matched 75.00%: 300 bytes
[Main] Thread From here 100 bytes 25.00% In all stacks 400 bytes 100.00%
[Worker] Thread Total 600 bytes 60.00% Self 0 bytes 0.00%' <<-'EOF'
		print #thread option
		push Reversed
		hover 2 10
		hover 3 50
		search parse
		thread Main (40.00%)
		print #summary, #matched
		push By thread
		hover 3 90
		push Reversed
		thread All threads (2)
		hover 1 10
	EOF
}

@test "the keys alone move, zoom and search, from the view that the options chose" {
	page --reverse --by-thread
	shows page.html 'By thread | Reversed
400 bytes, 40.00% · [Main]
300 bytes, 30.00% · </script><b>
Matched 30.00%: 300 bytes
0
1
Matched 60.00%: 600 bytes
Mouse and keys' <<-'EOF'
		print [aria-pressed=true]
		keys r ArrowDown ArrowRight
		print #status
		keys Enter ArrowDown ArrowDown s
		print #status
		print #matched
		count #reset:disabled
		keys Backspace
		count #reset:disabled
		type /draw
		print #matched
		keys Escape ?
		print dialog[open] h2
	EOF
}

@test "a comparison is red and blue in dark and light, and shows what vanished" {
	allocations >before <<<$'Main 600 Gone\nMain 100 Same'
	allocations >after <<<$'Main 300 New\nMain 100 Same'
	mlpd-stack -q --diff before -o page.html after
	shows page.html '700 bytes before, 400 after: −300, −42.86%
rgb(20, 23, 28)
#1f66d6
#c9342c
Gone Managed code bytes Before After Change Total 600 0 −600 gone Self 0 0 0 same
rgb(255, 255, 255)
#5b9bf0
#f4685c
Matched 14.29% before, 25.00% after' dark <<-'EOF'
		print #summary
		paper
		colour 1 40
		colour 1 75
		hover 1 40
		push Dark
		paper
		colour 1 40
		width after
		colour 1 40
		search same
		print #matched
	EOF
}

@test "the page of a real trace has the figures of its folded stacks" {
	local file=$DATA/v17-sample.mlpd.gz alpha all
	all=$(mlpd-stack -q "$file" | total)
	alpha=$(mlpd-stack -q "$file" | grep AlphaLeaf | total)
	mlpd-stack -q -o page.html "$file"
	drive flame page.html >shown <<<$'search alphaleaf\nprint #summary, #matched\npush Reversed\nhover 1 5'
	holds "$(<shown)" "$all samples, leaving out"
	holds "$(<shown)" "%: $alpha samples"
	holds "$(<shown)" "Work.Cpu:AlphaLeaf (int) Managed code Self $alpha samples"
}

@test "the page takes 65,536 frames in depth, and finds one frame among 100,000" {
	deep | mlpd-stack -q -o deep.html
	shows deep.html 'Down Managed code Total 35,537 ns 35.5 µs 54.23% Self 1 ns <0.01% In all stacks 65,536 ns 65.5 µs 100.00%
Down Managed code From here 65,535 ns 65.5 µs 100.00% In all stacks 65,536 ns 65.5 µs 100.00%' <<-'EOF'
		scroll 29990
		hover 30000 10
		push Reversed
		hover 2 10
	EOF

	trace 17 </dev/null >wide
	seq 100000 | sed 's/.*/{"type":"throw","time":1,"thread":"0x1","frames":["0x&"]}/' >>wide
	mlpd-stack -q -o wide.html wide
	shows wide.html '0x54321 Managed code Total 1 throw <0.01% Self 1 throw <0.01%' <<-'EOF'
		search 0x54321
		keys Enter
		hover 1 50
	EOF
}

@test "speedscope loads every thread and understands the same stacks, both ways up" {
	for way in --of=samples --reverse; do
		mlpd-stack -q $way -o ours.json "$DATA/v17-sample.mlpd.gz"
		drive speedscope ours.json seen.json
		same "$(unfold seen.json)" "$(unfold ours.json)"
		same "$(unfold seen.json | total)" "$(mlpd-stack -q "$DATA/v17-sample.mlpd.gz" | total)"
	done
	same "$(jq '.profiles | length' seen.json)" 5
}
