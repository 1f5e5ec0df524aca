#!/usr/bin/env bats
# What Mono does differently on Windows.
load helpers

@test "a sample from Windows is a millisecond of wall time, whatever the options say" {
	for options in sample sample=50 sample-real=5000; do
		trace 17 "log:$options" <<-'EOF' | sed '1s/}$/,"os":"windows"}/' >t
			0 0 jit "method":"0xa","address":"0x1000","size":16,"name":"A"
			1000000 1 sample "ips":["0x1000"],"frames":["0xa"]
			2000000 1 sample "ips":["0x1000"],"frames":["0xa"]
			3000000 1 sample "ips":["0x1000"],"frames":["0xa"]
		EOF
		same "$(stack --of sample-time)" 'A 3000000'
		same "$(mlpd-report -f json t | jq .sample.counted_ns)" 3000000
		same "$(mlpd-to-pprof --of sample-time t | zcat | grep -aoE 'cpu|wall' | sort -u)" wall
		same "$(mlpd-to-chrome t | jq -c '[.traceEvents[] | select(.cat == "sample").ts]')" '[1000,4000]'
	done
}
