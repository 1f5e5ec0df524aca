#!/usr/bin/env bats
# Layouts on bytes written out by hand. A round trip cannot catch a wrong layout, since the decoder
# and the encoder share it, and no trace in tests/data has most of these.

load ../helpers

# Turns pairs of hex digits into bytes, and "text" into the text and a NUL. Drops # comments.
bytes() {
	perl -pe 's/"([^"]*)"|([0-9a-f]{2})|\s+|#.*|(.)/
		defined $3 ? die "not hex: $_" : defined $1 ? "$1\0" : defined $2 ? chr hex $2 : ""/ge'
}

# header MAJOR.MINOR VERSION [POINTER_SIZE] begins the file "trace".
header() {
	local major=${1%.*}
	{
		printf '01 5a 50 4d %02x %02x %02x %02x\n' "$major" "${1#*.}" "$2" "${3:-8}"
		echo '00 68 e5 cf 8b 01 00 00 # start_ms 1700000000000'
		((major < 3)) || echo '4c 04 00 00 00 00 00 00 # start_ns 1100'
		echo '14 00 00 00  00 00 00 00  2a 00 00 00  39 30 # overhead 20, flags, pid 42, port 12345'
		if ((major == 0)); then
			echo '00 00 # sysid'
		else
			echo '04 00 00 00 "log"  04 00 00 00 "arm"  06 00 00 00 "linux"'
		fi
	} | bytes >trace
}

# Adds a buffer whose payload is on standard input. The variables replace its bases.
buffer() {
	local size
	bytes >payload
	size=$(wc -c <payload)
	bytes >>trace <<-EOF
		01 4c 50 4d  $(printf '%02x %02x' $((size & 255)) $((size >> 8))) 00 00
		${time:-e8 03 00 00 00 00 00 00}    # 1000
		${pointer:-00 90 00 00 00 00 00 00} # 0x9000
		${object:-00 00 02 00 00 00 00 00}  # 0x100000 / 8
		${thread:-00 7f 00 00 00 00 00 00}  # 0x7f00
		${method:-00 50 00 00 00 00 00 00}  # 0x5000
	EOF
	cat payload >>trace
}

# The events of "trace" are the lines on standard input, and both forms give its bytes again.
decodes_to() {
	mlpd-cat trace >lines
	same "$(sed -E '/^\{"type":"(header|buffer)"/d' lines)" "$(cat)"
	mlpd-cat -f mlpd trace | cmp - trace
	mlpd-cat -f mlpd lines | cmp - trace
}

# header_is FILTER JSON
header_is() {
	same "$(sed 1q lines | jq -c "$1")" "$2"
}

@test "17: a whole file, with a step back in time and a sample stored leaf first" {
	header 3.0 17
	buffer <<-'EOF'
		43  9c ff ff ff ff ff ff ff ff 01  00  00  10  "A:Main ()" # JIT, 100 ns back
		43  32  c0 00  10  c8 01  "A:F ()"                         # the method moves by 0x40
		07  de 02  80 5e  01 14  02 00 40                          # thread, 1 ip, 2 frames
	EOF
	decodes_to <<-'EOF'
		{"type":"jit","time":-100,"thread":"0x7f00","method":"0x5000","address":"0x9000","size":16,"name":"A:Main ()"}
		{"type":"jit","time":-50,"thread":"0x7f00","method":"0x5040","address":"0x9010","size":200,"name":"A:F ()"}
		{"type":"sample","time":300,"thread":"0x7f00","ips":["0x9014"],"frames":["0x5000","0x5040"]}
	EOF
	same "$(sed 2q lines)" '{"type":"header","json_version":1,"major":3,"minor":0,"data_version":17,"pointer_size":8,"start_ms":1700000000000,"start_ns":1100,"time_zero":1000,"timer_overhead":20,"flags":0,"pid":42,"port":12345,"args":"log","arch":"arm","os":"linux"}
{"type":"buffer","time":0,"thread":"0x7f00","pointer_base":"0x9000","object_base":"0x20000","method_base":"0x5000"}'
}

@test "13: the header of major 0, from two days of development" {
	header 0.4 13
	buffer <<<'0a 05 01 # a sync point, which 12 lacks'
	decodes_to <<<'{"type":"sync","time":5,"thread":"0x7f00","kind":"world_stopped"}'
	header_is '[.major, .data_version, .port, .sysid, .args]' '[0,13,12345,0,null]'
}

@test "13: Mono 4.6 writes empty buffers, and thread 0 on all" {
	header 1.0 13
	thread='00 00 00 00 00 00 00 00' buffer </dev/null
	thread='00 00 00 00 00 00 00 00' buffer <<-'EOF'
		23 01 10                       # enter
		07 01 01 80 5c  01 14  01 00   # a sample keeps its own thread
		13 01 00                       # leave
	EOF
	decodes_to <<-'EOF'
		{"type":"enter","time":1,"thread":"0x0","method":"0x5010"}
		{"type":"sample","time":2,"thread":"0x7e00","kind":"cycles","ips":["0x9014"],"frames":["0x5010"]}
		{"type":"leave","time":3,"thread":"0x0","method":"0x5010"}
	EOF
	header_is '[.major, .minor, .start_ns, .os]' '[1,0,null,"linux"]'
	same "$(grep -c '"buffer"' lines)" 2
}

@test "13: Mono 4.8 to 5.4, with backtraces on the method base and the monitor event in the tag" {
	header 1.1 13
	buffer <<-'EOF'
		95 01 01  02 10 10   # contention, 2 frames
		25 01 01             # acquired
		b5 01 01  00         # failed, with a backtrace of no frames
		23 01 00             # the frames have moved the base
	EOF
	decodes_to <<-'EOF'
		{"type":"monitor","time":1,"thread":"0x7f00","phase":"contention","object":"0x100008","frames":["0x5010","0x5020"]}
		{"type":"monitor","time":2,"thread":"0x7f00","phase":"acquired","object":"0x100008"}
		{"type":"monitor","time":3,"thread":"0x7f00","phase":"failed","object":"0x100008","frames":[]}
		{"type":"enter","time":4,"thread":"0x7f00","method":"0x5020"}
	EOF
}

@test "a size is a C int: sign-extended from 2 GiB, wrapped from 4 GiB" {
	header 0.4 11
	buffer <<-'EOF'
		00 01 10 01  ff ff ff ff 07                  # 2^31 - 1
		00 01 10 01  80 80 80 80 f8 ff ff ff ff 01   # 2^31
		21 01        80 80 80 80 fc ff ff ff ff 01   # a heap of 3 GiB
		21 01        80 80 80 80 04                  # one of 5 GiB, which looks like 1
	EOF
	decodes_to <<-'EOF'
		{"type":"alloc","time":1,"thread":"0x7f00","class":"0x9010","object":"0x100008","size":2147483647}
		{"type":"alloc","time":2,"thread":"0x7f00","class":"0x9010","object":"0x100008","size":2147483648}
		{"type":"gc_resize","time":3,"thread":"0x7f00","size":3221225472}
		{"type":"gc_resize","time":4,"thread":"0x7f00","size":1073741824}
	EOF
}

@test "16: the heap's size has all 64 bits" {
	header 3.0 16
	buffer <<<'21 01 80 80 80 80 0c  21 01 80 80 80 80 14'
	decodes_to <<-'EOF'
		{"type":"gc_resize","time":1,"thread":"0x7f00","size":3221225472}
		{"type":"gc_resize","time":2,"thread":"0x7f00","size":5368709120}
	EOF
}

@test "11 to 13: class unload, with a flags field up to 12" {
	local line='{"type":"class_unload","time":1,"thread":"0x7f00","class":"0x9010","image":"0x9020","name":"A"}'
	for version in 11 12; do
		header 0.4 $version
		buffer <<<'42 01 01 10 20 00 "A"'
		decodes_to <<<"$line"
	done
	header 1.1 13
	buffer <<<'42 01 01 10 20 "A"'
	decodes_to <<<"$line"

	header 2.0 14
	buffer <<<'42 01 01 10 20 "A"'
	run -3 mlpd-cat trace
	holds "$output" 'bad metadata event 0x42: "kind" is unknown in this data version'
}

@test "a fault clause, which has the exception from 14" {
	header 0.4 4
	buffer <<<'14 01 04 02 10'
	decodes_to <<<'{"type":"clause","time":1,"thread":"0x7f00","kind":"fault","index":2,"method":"0x5010"}'
	header 2.0 14
	buffer <<<'14 01 04 02 10 03'
	decodes_to <<<'{"type":"clause","time":1,"thread":"0x7f00","kind":"fault","index":2,"method":"0x5010","object":"0x100018"}'
}

@test "4: the collector's mark and reclaim phases" {
	header 0.4 4
	buffer <<<'11 01 01 01  11 01 02 01  11 01 03 00  11 01 04 00'
	decodes_to <<-'EOF'
		{"type":"gc_phase","time":1,"thread":"0x7f00","phase":"mark_start","generation":1}
		{"type":"gc_phase","time":2,"thread":"0x7f00","phase":"mark_end","generation":1}
		{"type":"gc_phase","time":3,"thread":"0x7f00","phase":"reclaim_start","generation":0}
		{"type":"gc_phase","time":4,"thread":"0x7f00","phase":"reclaim_end","generation":0}
	EOF
}

@test "4: perf samples count from the start, may wrap below it, and have six kinds" {
	header 0.4 4
	time='00 00 00 00 00 01 00 00' buffer <<-'EOF'
		07 01  9c ff ff ff ff ff ff ff ff 01  01 14   # stamp -100
		07 02  e8 07  01 14                           # stamp 1000
		07 03  e9 07  01 14
		07 04  ea 07  01 14
		07 05  eb 07  01 14
		07 06  ec 07  01 14
		23 07 00                                      # stamps leave the running time alone
	EOF
	decodes_to <<-'EOF'
		{"type":"sample","time":-100,"thread":"0x0","kind":"cycles","stamp":"18446744073709551516","ips":["0x9014"]}
		{"type":"sample","time":1000,"thread":"0x0","kind":"instructions","stamp":1000,"ips":["0x9014"]}
		{"type":"sample","time":1001,"thread":"0x0","kind":"cache_misses","stamp":1001,"ips":["0x9014"]}
		{"type":"sample","time":1002,"thread":"0x0","kind":"cache_references","stamp":1002,"ips":["0x9014"]}
		{"type":"sample","time":1003,"thread":"0x0","kind":"branches","stamp":1003,"ips":["0x9014"]}
		{"type":"sample","time":1004,"thread":"0x0","kind":"branch_misses","stamp":1004,"ips":["0x9014"]}
		{"type":"enter","time":7,"thread":"0x7f00","method":"0x5000"}
	EOF
}

@test "11: a perf sample has no frames, and a null for its thread" {
	header 0.4 11
	time='00 00 00 00 00 01 00 00' buffer <<<'07 02  e8 07  80 e0 7d  01 14  00'
	decodes_to <<<'{"type":"sample","time":1000,"thread":"0x0","kind":"instructions","stamp":1000,"ips":["0x9014"],"frames":[]}'
}

@test "4: stamps scaled by 10,000 put the first sample at time zero" {
	header 0.4 4
	time='00 00 00 00 08 00 00 00' buffer <<-'EOF'
		07 01  85 80 80 80 80 90 4e  01 14   # 2^35 * 10000 + 5
		07 01  8c 80 80 80 80 90 4e  01 14   # 7 ns later
	EOF
	decodes_to <<-'EOF'
		{"type":"sample","time":0,"thread":"0x0","kind":"cycles","stamp":343597383680005,"ips":["0x9014"]}
		{"type":"sample","time":7,"thread":"0x0","kind":"cycles","stamp":343597383680012,"ips":["0x9014"]}
	EOF
}

@test "6: the frames of Mono 3.6 and 3.8 have IL offset -1, and lack the innermost" {
	header 0.4 6
	buffer <<-'EOF'
		43 01 30 10 20 "A:Leaf ()"
		07 01  dc 0b  01 14  02   # stamp 1500, an ip in A:Leaf, 2 frames
		   70 7f 0b               # its caller
		   70 7f c8 01            # the root
	EOF
	decodes_to <<-'EOF'
		{"type":"jit","time":1,"thread":"0x7f00","method":"0x5030","address":"0x9010","size":32,"name":"A:Leaf ()"}
		{"type":"sample","time":500,"thread":"0x0","kind":"cycles","ips":["0x9014"],"frames":["0x5010","0x5020"],"native_offsets":[200,11],"il_offsets":[-1,-1]}
	EOF
}

@test "a binary's address has no base up to 13, and the pointer base in 14 and 15" {
	local payload='27 01  80 02  80 20  80 40  "/lib/a.so"'
	header 1.1 13
	buffer <<<"$payload"
	decodes_to <<<'{"type":"binary","time":1,"thread":"0x7f00","address":"0x100","offset":4096,"size":8192,"name":"/lib/a.so"}'
	for version in 14 15; do
		header 2.0 $version
		buffer <<<"$payload"
		decodes_to <<<'{"type":"binary","time":1,"thread":"0x7f00","address":"0x9100","offset":4096,"size":8192,"name":"/lib/a.so"}'
	done
}

@test "5: counters of strings and of time intervals" {
	header 0.4 5
	buffer <<-'EOF'
		37 02                                                 # no time, 2 descriptions
		   80 40 "Host" 06  00  80 80 80 80 02  01
		   80 40 "Wait" 07  80 80 80 10  80 80 80 80 01  02
		47 00  01 06 01 "one"  02 07 e8 07  00                # at 0 ms
		47 02  01 06 00        02 07 7b     00                # at 2 ms: null, and 5 less
		47 03  01 06 01 ""                  00
	EOF
	decodes_to <<-'EOF'
		{"type":"counter_info","time":0,"thread":"0x7f00","counters":[{"section":"runtime","name":"Host","kind":"string","unit":"raw","variance":"constant","index":1},{"section":"runtime","name":"Wait","kind":"interval","unit":"time","variance":"monotonic","index":2}]}
		{"type":"counter_values","time":0,"thread":"0x7f00","values":[{"index":1,"kind":"string","raw":"one"},{"index":2,"kind":"interval","raw":1000}]}
		{"type":"counter_values","time":2000000,"thread":"0x7f00","values":[{"index":1,"kind":"string"},{"index":2,"kind":"interval","raw":-5}]}
		{"type":"counter_values","time":3000000,"thread":"0x7f00","values":[{"index":1,"kind":"string","raw":""}]}
	EOF
}

@test "17: a value of each kind of counter" {
	header 3.0 17
	buffer <<-'EOF'
		47 09
		   01 00 7f
		   02 01 ff ff ff ff 0f
		   03 02 c0 00
		   04 03 80 80 80 80 80 80 80 80 80 7f
		   05 04 ff ff ff ff ff ff ff ff ff 01
		   06 05 00 00 00 00 00 00 f8 3f
		   07 06 01 "s"
		   80 01 07 40
		   00
	EOF
	decodes_to <<<'{"type":"counter_values","time":9,"thread":"0x7f00","values":[{"index":1,"kind":"int","raw":-1},{"index":2,"kind":"uint","raw":4294967295},{"index":3,"kind":"word","raw":64},{"index":4,"kind":"long","raw":"-9223372036854775808"},{"index":5,"kind":"ulong","raw":"18446744073709551615"},{"index":6,"kind":"double","raw":1.5},{"index":7,"kind":"string","raw":"s"},{"index":128,"kind":"interval","raw":-64}]}'
}

@test "14 as released in Mono 5.8 and 5.10" {
	header 2.0 14
	buffer <<-'EOF'
		05 01 02 01                 # the monitor event is a byte
		85 01 03 01  01 10
		22 01 03 10 20 "Lib"        # an assembly has its image
		07 01 80 5c  01 14  01 10   # a sample has no kind
		18 01 05 10 08 "jump"       # helper 5 has the name
		18 01 06 20 08
	EOF
	decodes_to <<-'EOF'
		{"type":"monitor","time":1,"thread":"0x7f00","phase":"acquired","object":"0x100008"}
		{"type":"monitor","time":2,"thread":"0x7f00","phase":"failed","object":"0x100008","frames":["0x5010"]}
		{"type":"assembly_load","time":3,"thread":"0x7f00","assembly":"0x9010","image":"0x9020","name":"Lib"}
		{"type":"sample","time":4,"thread":"0x7e00","ips":["0x9014"],"frames":["0x5020"]}
		{"type":"helper","time":5,"thread":"0x7f00","kind":"specific_trampoline","address":"0x9010","size":8,"name":"jump"}
		{"type":"helper","time":6,"thread":"0x7f00","kind":"other","address":"0x9020","size":8}
	EOF
	header_is .variant null
}

@test "14 as released: a root's kind is a bit, beside its flags" {
	header 2.0 14
	buffer <<-'EOF'
		36 01 05 03     # 5 roots, 3 collections so far
		   01 81 02 00  # 0x101
		   02 02    00
		   03 84 04 00  # 0x204
		   04 88 08 00  # 0x408
		   05 10    00
	EOF
	decodes_to <<<'{"type":"roots","time":1,"thread":"0x7f00","collections":3,"roots":[{"object":"0x100008","kind":"stack","flags":256},{"object":"0x100010","kind":"finalizer","flags":0},{"object":"0x100018","kind":"handle","flags":512},{"object":"0x100020","kind":"other","flags":1024},{"object":"0x100028","kind":"misc","flags":0}]}'
	header_is .variant null
}

@test "early14: a sample, a helper or a root alone reveals it" {
	header 2.0 14
	buffer <<<'07 01 01 80 5c  01 14  01 10'
	decodes_to <<<'{"type":"sample","time":1,"thread":"0x7e00","kind":"cycles","ips":["0x9014"],"frames":["0x5010"]}'
	header_is .variant '"early14"'

	header 2.0 14
	buffer <<<'18 01 06 10 08 "jump"'
	decodes_to <<<'{"type":"helper","time":1,"thread":"0x7f00","kind":"specific_trampoline","address":"0x9010","size":8,"name":"jump"}'
	header_is .variant '"early14"'

	header 2.0 14
	buffer <<<'36 01 02 03  01 00 00  02 02 00'
	decodes_to <<<'{"type":"roots","time":1,"thread":"0x7f00","collections":3,"roots":[{"object":"0x100008","kind":"stack"},{"object":"0x100010","kind":"handle"}]}'
	header_is .variant '"early14"'
}

@test "early14: a later buffer settles a helper that decodes either way" {
	header 2.0 14
	buffer <<<'18 01 02 10 08  05 01 01 01'
	buffer <<<'18 01 06 20 08 "jump"'
	decodes_to <<-'EOF'
		{"type":"helper","time":1,"thread":"0x7f00","kind":"method_trampoline","address":"0x9010","size":8}
		{"type":"monitor","time":2,"thread":"0x7f00","phase":"contention","object":"0x100008"}
		{"type":"helper","time":1,"thread":"0x7f00","kind":"specific_trampoline","address":"0x9020","size":8,"name":"jump"}
	EOF
}

@test "early14: one buffer that looks like the later layout is outvoted" {
	header 2.0 14
	buffer <<<'18 01 00 10 08 # a helper type that early14 never wrote'
	buffer <<<'07 01 01 80 5c  01 14  00'
	buffer <<<'07 02 01 80 5c  01 14  00'
	decodes_to <<-'EOF'
		{"type":"helper","time":1,"thread":"0x7f00","kind":"unknown","address":"0x9010","size":8}
		{"type":"sample","time":1,"thread":"0x7e00","kind":"cycles","ips":["0x9014"],"frames":[]}
		{"type":"sample","time":2,"thread":"0x7e00","kind":"cycles","ips":["0x9014"],"frames":[]}
	EOF
}

@test "15: vtables, root ranges and counter units, but no mvid or generation" {
	header 2.0 15
	buffer <<-'EOF'
		22 01 02 08 "a.dll"
		22 01 07 30 80 e0 7d 10                       # vtable, domain 0, class
		00 01 30 01 18
		46 01 80 02 20 03 30 "statics"
		36 01 01  88 02 01                            # root address, object
		26 01 01 30 18  02  10 02  08 03              # offsets add up
		56 01 80 02
		37 01 01  80 04 "Heap" 03  80 80 80 08  80 80 80 80 04  01
	EOF
	decodes_to <<-'EOF'
		{"type":"image_load","time":1,"thread":"0x7f00","image":"0x9008","name":"a.dll"}
		{"type":"vtable_load","time":2,"thread":"0x7f00","vtable":"0x9030","domain":"0x0","class":"0x9010"}
		{"type":"alloc","time":3,"thread":"0x7f00","vtable":"0x9030","object":"0x100008","size":24}
		{"type":"root_range_add","time":4,"thread":"0x7f00","address":"0x9100","size":32,"source":"static","key":"0x9030","name":"statics"}
		{"type":"roots","time":5,"thread":"0x7f00","roots":[{"address":"0x9108","object":"0x100008"}]}
		{"type":"heap_object","time":6,"thread":"0x7f00","object":"0x100008","vtable":"0x9030","size":24,"references":[{"offset":16,"object":"0x100010"},{"offset":24,"object":"0x100018"}]}
		{"type":"root_range_remove","time":7,"thread":"0x7f00","address":"0x9100"}
		{"type":"counter_info","time":8,"thread":"0x7f00","counters":[{"section":"gc","name":"Heap","kind":"long","unit":"bytes","variance":"variable","index":1}]}
	EOF
	header_is '[.major, .minor, .start_ns, .variant]' '[2,0,null,null]'
}

@test "15: an allocation may come a buffer before its vtable" {
	header 2.0 15
	buffer <<<'00 01 30 01 18'
	buffer <<<'22 00 07 30 80 e0 7d 10'
	decodes_to <<-'EOF'
		{"type":"alloc","time":1,"thread":"0x7f00","vtable":"0x9030","object":"0x100008","size":24}
		{"type":"vtable_load","time":0,"thread":"0x7f00","vtable":"0x9030","domain":"0x0","class":"0x9010"}
	EOF
}

@test "15: coverage" {
	header 2.0 15
	buffer <<-'EOF'
		19 01 "App" "A" "F" "int" "a.cs"  81 80 80 30  07 02
		29 01 07 00 05 0a 03
		29 01 07 fe ff ff ff ff ff ff ff ff 01  00  ff ff ff ff ff ff ff ff ff 01  00
		39 01 "App" "A" 03 02 00
		09 01 "App" "0-1" "app.exe" 09 04 00
	EOF
	decodes_to <<-'EOF'
		{"type":"coverage_method","time":1,"thread":"0x7f00","assembly_name":"App","class_name":"A","name":"F","signature":"int","file":"a.cs","token":100663297,"serial":7,"statements":2}
		{"type":"coverage_statement","time":2,"thread":"0x7f00","serial":7,"offset_delta":0,"hits":5,"line":10,"column":3}
		{"type":"coverage_statement","time":3,"thread":"0x7f00","serial":7,"offset_delta":-2,"hits":0,"line":-1,"column":0}
		{"type":"coverage_class","time":4,"thread":"0x7f00","assembly_name":"App","name":"A","methods":3,"covered":2,"partly_covered":0}
		{"type":"coverage_assembly","time":5,"thread":"0x7f00","name":"App","guid":"0-1","file":"app.exe","methods":9,"covered":4,"partly_covered":0}
	EOF
}

@test "false15: the classes and roots of 14, with the counter fields of 15" {
	header 2.0 15
	buffer <<-'EOF'
		22 01 01 10 08 "A"
		00 01 10 01 18
		37 01 01  80 04 "Heap" 03  80 80 80 08  80 80 80 80 04  01
	EOF
	buffer <<-'EOF'
		36 01 01 02  01 81 02 00
		26 01 01 10 18 00
	EOF
	decodes_to <<-'EOF'
		{"type":"class_load","time":1,"thread":"0x7f00","class":"0x9010","image":"0x9008","name":"A"}
		{"type":"alloc","time":2,"thread":"0x7f00","class":"0x9010","object":"0x100008","size":24}
		{"type":"counter_info","time":3,"thread":"0x7f00","counters":[{"section":"gc","name":"Heap","kind":"long","unit":"bytes","variance":"variable","index":1}]}
		{"type":"roots","time":1,"thread":"0x7f00","collections":2,"roots":[{"object":"0x100008","kind":"stack","flags":256}]}
		{"type":"heap_object","time":2,"thread":"0x7f00","object":"0x100008","class":"0x9010","size":24,"references":[]}
	EOF
	header_is '[.data_version, .variant]' '[15,"false15"]'
}

@test "false15: an allocation with no vtable before it is enough" {
	header 2.0 15
	buffer <<<'22 01 01 10 08 "A"  00 01 10 01 18'
	decodes_to <<-'EOF'
		{"type":"class_load","time":1,"thread":"0x7f00","class":"0x9010","image":"0x9008","name":"A"}
		{"type":"alloc","time":2,"thread":"0x7f00","class":"0x9010","object":"0x100008","size":24}
	EOF
	header_is .variant '"false15"'
}

@test "16, as in Unity's fork: an image load has an mvid and an unload has none" {
	header 3.0 16
	buffer <<-'EOF'
		22 01 02 08 "a.dll" "0-1"
		42 01 02 08 "a.dll"
		1a 01 "id"
	EOF
	decodes_to <<-'EOF'
		{"type":"image_load","time":1,"thread":"0x7f00","image":"0x9008","name":"a.dll","mvid":"0-1"}
		{"type":"image_unload","time":2,"thread":"0x7f00","image":"0x9008","name":"a.dll"}
		{"type":"aot_id","time":3,"thread":"0x7f00","name":"id"}
	EOF
}

@test "17, as from WebAssembly: 4-byte pointers, and the file ends with a heap shot" {
	header 3.0 17 4
	buffer <<<'00 01 30 01 10  06 01  26 01 01 30 10 01 01 08 02  16 01'
	decodes_to <<-'EOF'
		{"type":"alloc","time":1,"thread":"0x7f00","vtable":"0x9030","object":"0x100008","size":16}
		{"type":"heap_start","time":2,"thread":"0x7f00"}
		{"type":"heap_object","time":3,"thread":"0x7f00","object":"0x100008","vtable":"0x9030","size":16,"generation":1,"references":[{"offset":8,"object":"0x100010"}]}
		{"type":"heap_end","time":4,"thread":"0x7f00"}
	EOF
	header_is .pointer_size 4
}

@test "32 bits: differences of addresses wrap, and those of times do not" {
	local base='00 00 00 08 00 00 00 00' # 0x08000000
	header 3.0 17 4
	pointer=$base method=$base object='00 00 00 01 00 00 00 00' buffer <<-'EOF'
		43 01  80 80 80 c0 7e  80 80 80 c0 7e  08 "High"   # both -0x18000000
		23 01  80 80 80 c0 01                              # and up again, past 2^32
		00 01  80 80 80 c0 7e  80 80 80 e8 01  10          # objects, in eights, never wrap
		23 80 80 80 80 10  00                              # 2^32 ns later
	EOF
	decodes_to <<-'EOF'
		{"type":"jit","time":1,"thread":"0x7f00","method":"0xf0000000","address":"0xf0000000","size":8,"name":"High"}
		{"type":"enter","time":2,"thread":"0x7f00","method":"0x8000000"}
		{"type":"alloc","time":3,"thread":"0x7f00","vtable":"0xf0000000","object":"0xf0000000","size":16}
		{"type":"enter","time":4294967299,"thread":"0x7f00","method":"0x8000000"}
	EOF
}

@test "32 bits: a binary in the upper half has a negative address" {
	header 0.4 4 4
	buffer <<<'27 01  80 80 80 80 7f  00 10 "a.so"'
	decodes_to <<<'{"type":"binary","time":1,"thread":"0x7f00","address":"0xf0000000","offset":0,"size":16,"name":"a.so"}'
}
