#!/usr/bin/env bats
# mlpd-top's plain tables. tests/agent/top.bats has the screen, and running programs.
# shellcheck disable=SC2154 # `run` sets the output and `each` the trace
load ../helpers

# Every row is one of mlpd-report's, which is checked against the traces' known figures.
shares_agree() {
	mlpd-report -q --reports=sample --csharp --no-native --last 2s -n 0 -f json "$trace" |
		jq -r '.sample | .counted as $all | .shares[] | "\(.self * 100 / $all) \(.total * 100 / $all) \(.name)"' |
		awk '{ self = $1; total = $2; sub(/^[^ ]* [^ ]* /, ""); printf "%6.1f%% %6.1f%%  %s\n", self, total, $0 }' >reported
	mlpd-top -q --last 2s "$trace" | sed '1,/Total  Method$/d; /^$/d' >shown
	[[ -s shown ]]
	empty "$(grep -vxFf reported shown)"
}

@test "the shares of the last seconds are those of mlpd-report, in traces of any version" {
	each 'v*-sample' shares_agree
	trace=$DATA/agent/lines.mlpd.gz shares_agree
}

# A second of a worker that is busy half of the time, after a second that is not shown.
service() {
	local ms
	{
		printf '%s\n' 'name 1 A:Old ()' 'name 2 A:Outer ()' $'name 3 A:In\\u001b[2Jner ()'
		echo '0 1 thread_name "name":"worker"'
		echo '100000000 1 sample "ips":[],"frames":["0x1"]'
		echo '100000000 1 throw "object":"0x8"'
		echo '100000000 1 gc_resize "size":1048576'
		echo '900000000 1 symbol "address":"0x0","size":0,"name":"mlpd:begin=35b42b40,1,0 GET /"'
		for ((ms = 1010; ms <= 1500; ms += 10)); do
			echo "${ms}000000 1 sample \"ips\":[],\"frames\":[\"0x2\"$( ((ms % 50)) && echo ',"0x3"')]"
		done
		echo '1600000000 1 symbol "address":"0x0","size":0,"name":"mlpd:end=5f6d5240,1"'
		echo '1700000000 1 gc_phase "phase":"stopping","generation":0'
		echo '1704000000 1 gc_phase "phase":"restarted","generation":0'
		echo '1800000000 1 gc_resize "size":3145728'
		echo '2000000000 1 throw "object":"0x8"'
	} | trace 17 mlpd:sample=100
}

@test "the tables have the window's figures, and names stay text" {
	service >t
	same "$(mlpd-top --last 1s t)" "$(
		cat <<-'END'
			Process 0 at 2.0 s. Last 1.0 s: 50 samples, CPU 50%
			Heap: 3.0 MiB  Throws: 1  Pauses: 1, 4.0 ms in all, longest 4.0 ms

			    CPU  Thread
			  50.0%  worker

			  Count   Mean ms    Max ms  Span
			      1    700.00    700.00  GET /

			  *Self   Total  Method
			  80.0%   80.0%  A:In�[2Jner ()
			  20.0%  100.0%  A.Outer()
		END
	)"
	same "$(mlpd-top --last 1s --sort total <t | tail -4 | head -2)" $'   Self  *Total  Method\n  20.0%  100.0%  A.Outer()'
	same "$(cat t t | mlpd-top --last 1s -)" "$(mlpd-top --last 1s t)"
}

@test "a file is followed while its writer holds the lock" {
	service >whole
	head -8 whole >t
	flock t sh -c ': >locked; until [ -s printed ]; do sleep 0.05; done; tail -n +9 whole >>t' 3>&- &
	until [[ -e locked ]]; do sleep 0.01; done
	mlpd-top --last 1s --interval 100ms -o printed t
	holds "$(head -1 printed)" ': 1 sample,'
	holds "$(grep ^Process printed | tail -1)" ': 50 samples,'
}

@test "bad input and wrong usage get a message" {
	echo 'Dear diary' >text
	run -1 mlpd-top text
	holds "$output" 'mlpd-top: text: '
	run -1 mlpd-top missing
	holds "$output" 'missing: cannot open'
	run -3 mlpd-top "$DATA/v17-killed.mlpd.gz"
	holds "$output" 'Total  Method'
	run -2 mlpd-top 4321
	holds "$output" 'cannot attach to process 4321'
	run -2 mlpd-top mono app.exe
	holds "$output" 'a command after --'
	run -2 mlpd-top -n often text
	run -2 mlpd-top --interval 0 text
	run -127 mlpd-top -- ./missing
	same "$output" 'mlpd-record: ./missing: cannot run: No such file or directory'
}
