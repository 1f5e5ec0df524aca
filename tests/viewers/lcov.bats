#!/usr/bin/env bats
# mlpd-report's coverage in genhtml.
load helpers

@test "genhtml draws the coverage of a program that mlpd-record has run" {
	mcs -unsafe -debug -warn:0 -out:Workload.exe "$ROOT/tests/programs/Workload.cs"
	mlpd-record -q --coverage -o app.mlpd -- mono Workload.exe >/dev/null
	mlpd-report -o app.info app.mlpd
	run -0 genhtml -o html app.info
	[[ $output != *WARNING* ]]
	holds "$output" "($(sed -n 's/^LH://p' app.info) of $(sed -n 's/^LF://p' app.info) lines)"
	holds "$output" "($(sed -n 's/^FNH://p' app.info) of $(sed -n 's/^FNF://p' app.info) functions)"

	local page
	page=$(find html -name Workload.cs.gcov.html)
	grep -Eq ' 600 : .* Inner\(' <(sed 's/<[^>]*>//g' "$page")
	grep -Eq ' 0 : .* NeverCalled\(' <(sed 's/<[^>]*>//g' "$page")
}
