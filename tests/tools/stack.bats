#!/usr/bin/env bats
# mlpd-stack on small traces made by hand, where each weight can be worked out.
load ../helpers

@test "self time is a frame's time less its children's" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		10 1 enter a
		12 1 enter b
		17 1 leave b
		20 1 enter b
		21 1 enter b
		23 1 leave b
		24 1 leave b
		30 1 leave a
	EOF
	same "$(stack)" $'A 11\nA;B 7\nA;B;B 2'
	same "$(stack --of calls)" $'A 1\nA;B 2\nA;B;B 1'
	same "$(stack --of calls --reverse)" $'A 1\nB;A 2\nB;B;A 1'
}

@test "a leave closes the frames above its own, a stray one is ignored, and open frames end last" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		name c C
		0 1 leave c
		0 1 enter a
		1 1 enter b
		3 1 enter c
		7 1 unwind b
		8 1 leave c
		15 1 throw
		99 1 class_load "class":"0x10","name":"Late"
		0 2 enter b
		40 2 thread_end
		50 2 enter c
		51 2 leave c
	EOF
	same "$(stack)" $'A 9\nA;B 2\nA;B;C 4\nB 40\nC 1'
}

@test "a name may come after its use, or never" {
	trace 17 >t <<-'EOF'
		1 1 alloc "vtable":"0x20","size":24,"frames":["0xa","0xb"]
		2 1 alloc "vtable":"0x28","size":8
		3 2 vtable_load "vtable":"0x20","class":"0x30"
		4 3 class_load "class":"0x30","name":"Late"
		name a A
	EOF
	same "$(stack)" $'A;0xb;Late 24\n[no stack];0x28 8'
}

@test "a reused id means what it meant at the time of the event, not at its place in the file" {
	trace 17 >t <<-'EOF'
		50 2 vtable_load "vtable":"0x20","class":"0x38"
		50 2 jit "method":"0xa","name":"Second"
		5 1 alloc "vtable":"0x20","size":1,"frames":["0xa"]
		49 1 alloc "vtable":"0x20","size":2,"frames":["0xa"]
		50 1 alloc "vtable":"0x20","size":4,"frames":["0xa"]
		10 3 vtable_load "vtable":"0x20","class":"0x30"
		10 3 jit "method":"0xa","name":"First"
		1 3 class_load "class":"0x30","name":"Old"
		1 3 class_load "class":"0x38","name":"New"
	EOF
	same "$(stack)" $'First;Old 3\nSecond;New 4'
	same "$(mlpd-cat -z t | mlpd-stack -q)" $'First;Old 3\nSecond;New 4'
}

@test "the holders of a thread id stay apart, even when their buffers cross" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		0 7 thread_start
		1 7 enter a
		20 7 thread_start
		21 7 enter b
		2 7 thread_name "name":"Worker 1"
		10 7 thread_end
		25 7 leave b
		30 7 thread_end
	EOF
	same "$(stack --by-thread)" $'[Worker 1];A 9\n[thread 0x7 #2];B 4'
}

@test "wrappers fold into their caller, but not their calls" {
	trace 17 >t <<-'EOF'
		name 1 (wrapper runtime-invoke) object:runtime_invoke_void ()
		name 2 App:Main ()
		name 3 (wrapper delegate-invoke) <Module>:invoke_void ()
		name 4 (wrapper dynamic-method) App:made ()
		name 5 (wrapper managed-to-native) App:getpid ()
		name 6 (wrapper managed-to-native) object:__icall_wrapper_mono_gc_alloc_obj (intptr)
		0 1 enter 1
		1 1 enter 2
		3 1 enter 3
		7 1 enter 4
		15 1 enter 5
		31 1 leave 3
		31 1 enter 6
		63 1 leave 1
	EOF
	local made='App:Main;(wrapper dynamic-method) App:made'
	same "$(stack --short-names)" "App:Main 38
$made 8
$made;(wrapper managed-to-native) App:getpid 16
[runtime] 1"
	same "$(stack --short-names --of calls)" "App:Main 1
$made 1
$made;(wrapper managed-to-native) App:getpid 1"
	same "$(stack --wrappers | total) $(stack --wrappers --of calls | total)" '63 6'
}

@test "a sample ends in the code that was hit, and its leaf is not doubled" {
	trace 17 >t <<-'EOF'
		0 0 jit "method":"0xa","address":"0x1000","size":16,"name":"A"
		0 0 jit "method":"0xb","address":"0x1010","size":16,"name":"B"
		0 0 jit "method":"0xc","name":"NoRange"
		0 0 helper "kind":"specific_trampoline","address":"0x2000","size":16,"name":"jit_icall"
		0 0 helper "kind":"monitor","address":"0x2010","size":16
		0 0 helper "kind":"method_body","address":"0x2020","size":16
		1 1 sample "ips":["0x100f"],"frames":["0xa"]
		1 1 sample "ips":["0x2020"],"frames":["0xa"]
		1 1 sample "ips":["0x1010"],"frames":["0xa"]
		1 1 sample "ips":["0x2000"],"frames":["0xa"]
		1 1 sample "ips":["0x2010"],"frames":["0xa"]
		1 1 sample "ips":["0x7f0000000150"],"frames":["0xa"]
		1 1 sample "ips":["0x7f0000000200"],"frames":["0xa"]
		1 1 sample "ips":["0x7f0000001008"],"frames":[]
		1 1 sample "ips":["0x3000"],"frames":["0xc"]
		1 1 sample "ips":["0x7f0000000400"],"frames":["0xc"]
		2 0 symbol "address":"0x7f0000000100","name":"guessed"
		2 0 symbol "address":"0x7f0000001000","size":9,"name":"sized"
	EOF
	same "$(stack)" 'A 2
A;B 1
A;[helper] monitor 1
A;[native] 0x7f0000000200 1
A;[native] guessed 1
A;[trampoline] jit_icall 1
NoRange 1
NoRange;[native] 0x7f0000000400 1
[native] sized 1'
}

@test "in version 4 the address is all there is, and nothing is idle" {
	trace 4 >t <<-'EOF'
		0 1 jit "method":"0xa","address":"0x1000","size":16,"name":"A"
		0 1 binary "address":"0x8000","size":4096,"name":"/lib/libc.so.6"
		0 1 symbol "address":"0x8000","size":16,"name":"poll"
		10000 0 sample "ips":["0x1000"]
		20000 0 sample "ips":["0x8000"]
		30000 0 sample "ips":["0x8010"]
	EOF
	same "$(stack --by-thread | cut -d';' -f2)" $'A 1\n[native] libc.so.6 1\n[native] poll 1'
}

@test "idle samples are left out and counted; busy native code stays" {
	trace 17 >t <<-'EOF'
		name a (wrapper managed-to-native) System.Threading.Thread:SleepInternal (int)
		name b (wrapper managed-to-native) Game.Queue:SortWaitingList ()
		1 1 sample "ips":["0x9000"],"frames":[]
		2 1 sample "ips":["0x9000"],"frames":["0xa"]
		3 1 sample "ips":["0x9000"],"frames":["0xa"]
		4 1 sample "ips":["0x9800"],"frames":["0xa"]
		5 1 sample "ips":["0xa000"],"frames":["0xb"]
		6 1 sample "ips":["0xa000"],"frames":["0xb"]
		7 2 sample "ips":["0xb000"],"frames":[]
		8 0 symbol "address":"0xb000","name":"__poll"
	EOF
	run -0 --separate-stderr mlpd-stack --of cpu t
	same "$(cut -d';' -f2 <<<"$output")" $'[native] 0xa000 2\n[native] 0x9800 1'
	same "${stderr-}" 'mlpd-stack: left out 4 idle samples of 7; --idle keeps them'
	same "$(stack --idle | total)" 7
}

@test "a lock wait runs from contention to its end, on the stack where it began" {
	trace 17 >t <<-'EOF'
		name a A
		name b B
		10 1 monitor "phase":"contention","object":"0x8","frames":["0xa"]
		11 2 monitor "phase":"contention","object":"0x8","frames":["0xb"]
		14 2 monitor "phase":"failed","object":"0x8"
		40 1 monitor "phase":"acquired","object":"0x80"
		90 1 monitor "phase":"acquired","object":"0x80"
	EOF
	same "$(stack)" $'A 30\nB 3'
}

@test "no name can break a line, and lines are in byte order" {
	trace 17 >t <<-'EOF'
		name a A
		name b A !
		name c A 2
		name d A:\u001b[31m\n
		name e A;\u001b[31m\n
		name f A (int)
		1 1 throw "frames":["0xa"]
		1 1 throw "frames":["0xa","0xa"]
		1 1 throw "frames":["0xb"]
		1 1 throw "frames":["0xc"]
		1 1 throw "frames":["0xd"]
		1 1 throw "frames":["0xe"]
		1 1 throw "frames":["0xf"]
	EOF
	same "$(stack)" 'A ! 1
A (int) 1
A 1
A:�[31m� 2
A;A 1
[A 2] 1'
	mlpd-stack -q --reverse --wrappers --of alloc "$DATA/v17-calls.mlpd.gz" | sort -c
}

@test "names that a format cannot tell apart merge on both sides of a comparison" {
	throws() {
		trace 17 <<-EOF
			name a A:B
			name b A;B
			name c C
			1 1 throw "frames":["0xa","0xc"]
			1 1 throw "frames":["0xb","0xc"]
			1 1 throw "frames":["$1"]
		EOF
	}
	throws 0xb >base
	throws 0xc >t
	same "$(stack --diff base)" $'A:B 1 0\nA:B;C 2 2\nC 0 1'
	same "$(stack -f speedscope | jq -c '[.shared.frames[].name | select(startswith("A"))]')" '["A:B","A;B"]'
}

@test "short names lose namespaces and signatures, and merge" {
	trace 17 >t <<-'EOF'
		name a My.Space.Map`2<System.String, My.Item[]>:Add (string,My.Item)
		name b My.Space.Map`2<System.String, My.Item[]>:Add ()
		name c My.Outer/Inner:.ctor ()
		name d My.List:System.Collections.IEnumerable.GetEnumerator ()
		0 1 class_load "class":"0x30","name":"System.Collections.Generic.List<My.Item>"
		0 1 vtable_load "vtable":"0x20","class":"0x30"
		1 1 alloc "vtable":"0x20","size":1,"frames":["0xa","0xc","0xd"]
		1 1 alloc "vtable":"0x20","size":2,"frames":["0xb","0xc","0xd"]
	EOF
	same "$(stack --short-names)" \
		'Map`2<String, Item[]>:Add;Outer/Inner:.ctor;List:System.Collections.IEnumerable.GetEnumerator;List<Item> 3'
}

@test "--offsets tells call sites apart where the version has offsets" {
	mlpd-stack -q --offsets --short-names "$DATA/v11-sample.mlpd.gz" >stacks
	grep -Eq 'Cpu:AlphaTop\+0x[0-9a-f]+;Cpu:AlphaMid\+0x[0-9a-f]+;Cpu:AlphaLeaf\+0x[0-9a-f]+ ' stacks
	same "$(total stacks)" "$(mlpd-stack -q "$DATA/v11-sample.mlpd.gz" | total)"
	run -0 mlpd-stack --offsets -o stacks "$DATA/v17-sample.mlpd.gz"
	holds "$output" 'only samples of data versions 6 to 12'
}

@test "files add up by name, joined or not, under the best weight of any" {
	local a=$DATA/v02-calls.mlpd.gz b=$DATA/v17-calls-32bit.mlpd.gz
	mlpd-stack --of calls --short-names "$a" "$b" >stacks
	same "$(grep 'Calls:Inner ' stacks | sed 's/.* //')" 1200
	cat "$a" "$b" | mlpd-stack --of calls --short-names | cmp - stacks

	run -0 mlpd-stack -o stacks "$a" "$DATA/v17-sample.mlpd.gz" "$b"
	holds "$output" 'showing samples'
	holds "$output" "$a: has no samples"
	mlpd-stack -q "$DATA/v17-sample.mlpd.gz" | cmp - stacks
}

@test "with nothing to show it says what the trace holds and how to record the rest" {
	run -1 mlpd-stack --of samples "$DATA/v17-alloc.mlpd.gz"
	holds "$output" 'no samples: the trace holds allocations (--of alloc-bytes), throws'
	holds "$output" '--profile=log:sample'
	run -1 mlpd-stack "$DATA/v17-counters.mlpd.gz" --of lock-wait
	holds "$output" counters
	trace 17 >t <<<'name a A'
	run -1 mlpd-stack t
	holds "$output" 'no stacks: the trace holds the names of methods; record with'
	holds "$output" 'mlpd-report shows what is there'
}

@test "a stack may be 65,536 frames deep and no more" {
	trace 17 </dev/null >t
	seq 65536 | sed 's/.*/{"type":"enter","time":1,"thread":"0x1","method":"0xa"}/' >>t
	echo '{"type":"throw","time":1,"thread":"0x1"}' >>t
	same "$(stack --of throws | tr ';' '\n' | wc -l)" 65536
	echo '{"type":"enter","time":1,"thread":"0x1","method":"0xa"}' >>t
	run -1 stack --of throws
	holds "$output" 'limit of 65,536 frames'
}

@test "flamegraph.pl draws every sample" {
	mlpd-stack -q --by-thread "$DATA/v11-sample.mlpd.gz" >stacks
	perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl stacks >graph.svg
	xmllint --noout graph.svg
	holds "$(tr -d , <graph.svg)" "all ($(total stacks) samples"
	grep -q 'Work.Cpu:GammaLeaf' graph.svg
}
