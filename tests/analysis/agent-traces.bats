#!/usr/bin/env bats
# What only our agent puts in a trace, in the tools that read traces. tests/agent records it.
load ../helpers

three_samples() {
	trace 17 "mlpd:$1" <<-'EOF'
		0 0 jit "method":"0xa","address":"0x1000","size":16,"name":"A"
		0 0 symbol "address":"0xb000","size":16,"name":"poll"
		1000000 1 sample "ips":["0x1000"],"frames":["0xa"]
		2000000 1 sample "ips":["0xb000"],"frames":["0xa"]
		3000000 1 sample "ips":["0xb000"],"frames":["0xa"]
	EOF
}

@test "none of the agent's samples is idle, and each stands for a period" {
	three_samples sample=250 >t
	same "$(mlpd-stack --of samples t 2>&1)" $'A 1\nA;[native] poll 2'
	same "$(stack --of sample-time)" $'A 4000000\nA;[native] poll 8000000'
	holds "$(mlpd-to-chrome -q t)" '[native] poll'
	three_samples sample >slow
	same "$(stack --of sample-time slow | total)" 42000000
	three_samples sample-real=1000 >wall
	same "$(mlpd-stack --of sample-time wall)" $'A 1000000\nA;[native] poll 2000000'
	same "$(mlpd-to-pprof --of sample-time t | zcat | grep -aoE 'cpu|wall' | sort -u)" cpu
	same "$(mlpd-to-pprof --of sample-time wall | zcat | grep -aoE 'cpu|wall' | sort -u)" wall

	run -1 stack --of sample-time wall
	holds "$output" 'CPU time and of wall time cannot be added up'
	three_samples sample=cache-misses/1000 >t
	same "$(stack | total)" 3
	run -1 stack --of sample-time
	holds "$output" 'does not tell what time a sample stands for'
}

@test "sampled allocations are scaled up without bias, and their parts add up" {
	# 1 / (1 - exp(-s / 1024)) is 43.169 for 24 bytes, 1.582 for 1024, and 1 for a mebibyte.
	awk 'BEGIN {
		for (i = 1; i <= 4000; i++)
			printf "%d %d alloc \"vtable\":\"0x20\",\"object\":\"0x%x\",\"size\":24\n" \
				"%d 1 alloc \"vtable\":\"0x28\",\"object\":\"0x8\",\"size\":1024\n",
				i * 1000, i % 2 + 1, i * 24, i * 1000
		print "1 1 alloc \"vtable\":\"0x30\",\"size\":1048576"
	}' | trace 17 mlpd:alloc=1k >t
	stack --of alloc-count | leaves |
		jq_true '(.["0x20"] - 172675 | fabs) < 100 and (.["0x28"] - 6328 | fabs) < 100 and .["0x30"] == 1'
	stack | leaves |
		jq_true '(.["0x20"] - 4144188 | fabs) < 100 and (.["0x28"] - 6479777 | fabs) < 100 and .["0x30"] == 1048576'

	local of whole
	for of in alloc-count alloc-bytes; do
		whole=$(stack --of $of | total)
		same "$({ stack --of $of --to 1500us && stack --of $of --from 1500us; } | total)" "$whole"
		same "$(stack --of $of --by-thread | total)" "$whole"
		same "$(mlpd-cat -q --data-version 13 t | mlpd-stack --of $of -q | total)" "$whole"
	done
	holds "$(mlpd-stack t 2>&1)" 'these figures are estimates'
	holds "$(mlpd-to-pprof -q t | zcat | tr -d '\0')" 'the figures are estimates'
	# Each value of the counter is the rate over a millisecond.
	same "$(mlpd-to-chrome -q t | jq '[.. | objects | select(.name == "Allocation rate, estimated (bytes/s)")
		| .args[]] | add / 1000 | round')" "$whole"

	trace 17 mlpd:alloc <<<'1 1 alloc "vtable":"0x20","size":24' >all
	same "$(mlpd-stack --of alloc-bytes all 2>&1)" '[no stack];0x20 24'
	same "$(cat t all | mlpd-stack -q | total)" $((whole + 24))
}

@test "every tool tells once how many events the agent dropped" {
	trace 17 mlpd:sample >t <<-'EOF'
		1 1 sample "ips":["0x1000"],"frames":["0xa"]
		2 0 symbol "address":"0x0","name":"mlpd:dropped=0x10"
		9000000 0 symbol "address":"0x0","name":"mlpd:dropped=0x1"
	EOF
	local tool note='t: the agent had to drop 17 events while recording'
	for tool in mlpd-cat mlpd-stack mlpd-to-pprof mlpd-to-chrome; do
		run -0 "$tool" -o out t
		same "$(grep drop <<<"$output")" "$tool: $note"
	done
	run -0 mlpd-filter --to 1ms -o part t
	holds "$output" "$note"
	holds "$(mlpd-stack part 2>&1)" "$note"
}

@test "the agent's made-up methods keep their names, and are not drawn as managed code" {
	trace 17 mlpd:alloc >t <<-'EOF'
		name a [truncated]
		name b My.Space.App:Run ()
		name c [native] libfoo.so.1+0x20
		1 1 throw "frames":["0xa","0xb","0xc"]
	EOF
	same "$(stack --short-names)" '[truncated];App:Run;[native] libfoo.so.1+0x20 1'
	stack -f svg >graph.svg
	same "$(grep -F '[truncated]' graph.svg | grep -c '#dadde1')" 1
	holds "$(xmllint --xpath 'string(/)' graph.svg | tr -d '\n')" 'Managed codeNative codeOther'
}

@test "sampled allocations are not converted to a version that cannot say so" {
	trace 17 mlpd:alloc=512k <<<'1 1 alloc "vtable":"0x10","object":"0x20","size":24' >sampled
	run -1 mlpd-cat --data-version 12 -o old sampled
	holds "$output" 'sampled: its allocations are sampled, and below data version 13'
	[[ ! -e old ]]
	mlpd-cat -q --data-version 13 sampled | mlpd-cat | grep -q '"args":"mlpd:alloc=512k"'
	sed 's/=512k//' sampled | mlpd-cat -q --data-version 12 | mlpd-cat | grep -q '"alloc"'
}
