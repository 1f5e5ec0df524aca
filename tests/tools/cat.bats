#!/usr/bin/env bats
# mlpd-cat's names, text and --follow.
load ../helpers

@test "--resolve knows names that come later, from a pipe too, and is ignored as input" {
	trace 17 >t <<-'EOF'
		1 7 alloc "vtable":"0x20","size":24,"frames":["0xa","0xb"]
		2 7 thread_name "name":"Worker"
		3 2 vtable_load "vtable":"0x20","class":"0x30"
		4 3 class_load "class":"0x30","name":"Late"
		name a A
	EOF
	mlpd-cat -f mlpd t | mlpd-cat --resolve >resolved
	same "$(jq -c 'select(.type == "alloc") | [.thread_name, .class_name, .frame_names]' resolved)" \
		'["Worker","Late",["A","0xb"]]'
	mlpd-cat -f mlpd resolved | cmp - <(mlpd-cat -f mlpd t)
}

@test "counters add up in time order, in their own width" {
	trace 17 >t <<-'EOF'
		10 1 counter_values "values":[{"index":1,"kind":"long","raw":1},{"index":2,"kind":"uint","raw":5}]
		40 1 counter_values "values":[{"index":1,"kind":"long","raw":1000},{"index":2,"kind":"uint","raw":4294967294}]
		30 2 counter_values "values":[{"index":1,"kind":"long","raw":100},{"index":3,"kind":"long","raw":7}]
		20 3 counter_values "values":[{"index":1,"kind":"long","raw":10},{"index":3,"kind":"long","raw":7}]
		0 4 counter_info "counters":[{"section":"gc","name":"N","kind":"long","index":1},{"section":"performance","name":"P","kind":"long","index":3}]
	EOF
	same "$(mlpd-cat --resolve t | jq -c '.values // empty | map(.name, .value)')" \
		'["N",1,null,5]
["N",1111,null,3]
["N",111,"P",7]
["N",11,"P",7]'
}

@test "text is one aligned line for each event, with names" {
	trace 17 >t <<-'EOF'
		-1500 7 enter a
		2000000000 8 throw "object":"0x80","frames":["0xa","0xb"]
		3 7 thread_name "name":"線程"
		4 8 finalizers_start
		name a A\u001b[0m\n
	EOF
	same "$(mlpd-cat -f text t | grep -Ev ' (header|buffer|jit) ')" \
		'   -0.000001500  線程              enter              method=A�[0m�
    2.000000000  0x8               throw              object=0x80 frames=A�[0m� > 0xb
    0.000000003  線程              thread_name        name=線程
    0.000000004  0x8               finalizers_start'
}

@test "text shows a real trace whole, with the offsets of frames" {
	mlpd-cat -f text "$DATA/v11-sample.mlpd.gz" >lines
	same "$(wc -l <lines)" "$(mlpd-cat "$DATA/v11-sample.mlpd.gz" | wc -l)"
	grep -Eq ' alpha +sample .* in=Work.Cpu:AlphaLeaf \(int\) .*AlphaMid \([a-z]*\)\+0x[0-9a-f]+ > ' lines
}

@test "--follow prints what is there, waits for the rest and ends cleanly" {
	gzip -dc "$DATA/v17-calls.mlpd.gz" >whole
	head -c 100000 whole >growing
	mlpd-cat --follow --resolve growing >seen 2>errors 3>&- &
	local pid=$!
	eventually grep -q '"name":"System' seen
	tail -c +100001 whole >>growing
	eventually awk -v n="$(mlpd-cat whole | wc -l)" 'END { exit NR < n }' seen
	kill -TERM $pid
	wait $pid
	empty "$(<errors)"
	mlpd-cat -f mlpd seen | cmp - whole
}

@test "several files come out as several processes" {
	mlpd-cat -f mlpd "$DATA/v02-calls.mlpd.gz" - <"$DATA/v17-calls.mlpd.gz" >joined
	gzip -dc "$DATA"/v{02,17}-calls.mlpd.gz | cmp - joined
	mlpd-cat --resolve joined | cmp - <(mlpd-cat --resolve "$DATA"/v{02,17}-calls.mlpd.gz)
}

# bats test_tags=threads
@test "compressed output is one gzip member, and the same bytes with any number of jobs" {
	local format jobs
	for format in text jsonl; do
		mlpd-cat -f $format -o plain "$DATA"/v1[4-7]-calls*.mlpd.gz
		(($(wc -c <plain) > 3000000))
		for jobs in 1 2 16; do
			mlpd-cat -z --jobs $jobs -f $format -o $jobs.gz "$DATA"/v1[4-7]-calls*.mlpd.gz
			cmp 1.gz $jobs.gz
		done
		gzip -dc 16.gz | cmp - plain
		# The trailer holds the size of the last member.
		same "$(tail -c4 16.gz | od -An -tu4 --endian=little | tr -d ' ')" "$(wc -c <plain)"
	done
}

@test "numbers of every length are printed right, in a run of calls and alone" {
	local n digits=''
	for n in 1 0 9 9 9 9 9 9 9 9 0 0 0 0 0 1; do
		digits+=$n
		printf '%s\n' "$digits 1 enter f${digits:1}" "$digits 1 leave f${digits:1}" "$digits 1 enter $digits"
	done >calls
	trace 17 <calls >t
	same "$(mlpd-cat -f mlpd t | mlpd-cat | grep -v '"header"\|"buffer"')" "$(sed 1d t)"
	same "$(mlpd-cat -f mlpd t | mlpd-cat -f text | awk '$3 == "enter" || $3 == "leave"' |
		sed -E 's/^ *([0-9]+)\.([0-9]{9})  0x1 {15}(\w+) {14}method=0x/\1\2 1 \3 /; s/^0+//')" "$(<calls)"
}
