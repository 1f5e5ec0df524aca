#!/usr/bin/env bats
# The manual against the tools. install.bats has libmlpd(3), real-traces.bats the keys of mlpd-json(5),
# and viewers/examples.bats the examples.
load ../helpers

@test "the manual has every option of the help" {
	for tool in $(tools); do
		options=$("$tool" --help | sed '/^Examples:/,$d' | grep -Eo -- '--[a-z-]+')
		holds "$options" --output
		page=$(plain "$ROOT/man/$tool.1")
		for option in $options; do
			holds "$page" "$option"
		done
	done
}

@test "mlpd-report(1) has every key of the JSON, and every metric" {
	local calls=$DATA/v17-calls.mlpd.gz
	plain "$ROOT/man/mlpd-report.1" >page
	{
		mlpd-report -f json --traces --verbose --find=T:Held --diff "$calls" \
			--reports="$(mlpd-report --reports=x 2>&1 | sed -n 's/.* takes //p')" \
			"$calls" "$DATA"/v13-{coverage,heapshot,sample}.mlpd.gz |
			jq -r '[.. | objects | keys[]] | unique[]'
		mlpd-report --list-metrics | grep -o '^[a-z0-9-]*'
	} >words
	(($(wc -l <words) > 120))
	empty "$(grep -owFf words page | sort -u | grep -vxFf - words)"
}

@test "the commands shown in mlpd-json(5) print what it says" {
	display "$ROOT/man/mlpd-json.5" EXAMPLES >shown
	sed -n -e '/^\$ cat/,/^EOF$/{s/^\$ //;p;d;}' -e 's/^\$ //p' shown >commands
	bash -e commands >printed
	same "$(cat printed)" "$(sed -e '/^\$ cat/,/^EOF$/d' -e '/^\$ /d' shown)"
	same "$(mlpd-stack --of call-time demo.mlpd)" "$(cat printed)"
}

@test "the bytes shown in mlpd(5) are the trace that it says" {
	display "$ROOT/man/mlpd.5" EXAMPLES | cut -c1-32 | tr -d ' \n' >digits
	printf '%b' "$(sed 's/../\\x&/g' digits)" >t.mlpd
	mlpd-cat t.mlpd >lines
	same "$(jq -r 'select(.type == "jit") | "\(.time) \(.method) \(.size) \(.address)"' lines)" \
		'10 0x5040 32 0x8ff0'
	same "$(mlpd-stack --of call-time t.mlpd)" 'A:F () 200'
}
