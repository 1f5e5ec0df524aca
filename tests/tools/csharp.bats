#!/usr/bin/env bats
# --csharp and --no-native, and C# names in options. tests/agent/lines.bats has the compilers' own output.
load ../helpers

# sampled: a trace with one sample for each line, which has the frames of a stack with ";" between them.
sampled() {
	awk -F ';' '{
		frames = ""
		for (i = 1; i <= NF; i++) {
			printf "name %x %s\n", ++id, $i
			frames = sprintf("%s%s\"0x%x\"", frames, i > 1 ? "," : "", id)
		}
		print NR, 1, "sample \"ips\":[],\"frames\":[" frames "]" }' | trace 17
}

@test "each kind of name is written as in C#" {
	local mono wanted
	while IFS='#' read -r mono wanted; do
		echo "$mono" | sampled >t
		same "$(stack --csharp --wrappers)" "$wanted 1"
	done <<-'EOF'
		Shop.Svc/<Render>d__5:MoveNext ()#Shop.Svc.Render (async)
		Shop.Svc/<Render>c__async0:MoveNext ()#Shop.Svc.Render (async)
		Shop.Svc/<Rows>c__Iterator0:MoveNext ()#Shop.Svc.Rows (iterator)
		Shop.Svc/<Rows>c__Iterator0:<>__Finally0 ()#Shop.Svc.Rows (iterator)
		Shop.Svc/<>c:<Pay>b__3_0 (int)#Shop.Svc.Pay (lambda)
		Shop.Svc:<Pay>m__1 (int)#Shop.Svc.Pay (lambda)
		Shop.Svc/<>c:<.ctor>b__1_0 ()#Shop.Svc.Svc (lambda)
		Shop.Svc/<>c/<<Pay>b__3_0>d:MoveNext ()#Shop.Svc.Pay (async lambda)
		Shop.Svc:<Pay>g__Round|3_1 (long,Shop.Svc/<>c__DisplayClass3_0&)#Shop.Svc.Pay.Round(long)
		Shop.Svc/<Pay>c__AnonStorey2:.ctor ()#new Shop.Svc.Pay (closure)
		System.Collections.Generic.List`1<T_REF>:Add (T_REF)#System.Collections.Generic.List<T>.Add(T)
		Shop.Cart:get_Total ()#Shop.Cart.Total.get
		Shop.Cart:.ctor (single)#Shop.Cart.Cart(float)
		Shop.Cart:.cctor ()#Shop.Cart.Cart() (static)
		Shop.Cart:Finalize ()#Shop.Cart.~Cart()
		(wrapper managed-to-native) Shop.Sql:step (intptr)#Shop.Sql.step(IntPtr) (extern)
		(wrapper alloc) object:AllocSmall (intptr,intptr)#(wrapper alloc) object:AllocSmall (intptr,intptr)
		Odd<<:Name (#Odd<<:Name (
	EOF
}

@test "Roslyn's state machine is an iterator if it has the methods of one" {
	sampled >t <<-'EOF'
		Shop.Svc/<Rows>d__2:MoveNext ()
		Shop.Svc/<Rows>d__2:System.IDisposable.Dispose ()
	EOF
	holds "$(stack --csharp)" 'Shop.Svc.Rows (iterator) 1'
}

@test "the plumbing of tasks is hidden, but not what the program calls itself" {
	sampled >t <<-'EOF'
		System.Threading.ThreadPoolWorkQueue:Dispatch ();System.Threading.ExecutionContext:Run (object);System.Runtime.CompilerServices.AsyncMethodBuilderCore/MoveNextRunner:Run ();Svc/<Render>d__5:MoveNext ();System.Threading.Tasks.Task:Wait ()
	EOF
	same "$(stack --csharp --short-names)" 'Svc.Render (async);Task.Wait 1'
	holds "$(stack --csharp --short-names --wrappers)" 'ExecutionContext.Run;'
}

@test "an option takes a name in either form, with or without --csharp" {
	sampled >t <<-'EOF'
		Shop.Svc/<Render>d__5:MoveNext ()
		Shop.Svc:Render (int)
		Shop.Svc/<>c:<Render>b__5_0 ()
		Shop.Svc:get_Total ()
	EOF
	same "$(stack --stack Svc:Render | total)" 1
	same "$(stack --stack Svc.Render | total)" 2
	same "$(stack --stack 'Shop.Svc.Render (lambda)')" 'Shop.Svc/<>c:<Render>b__5_0 () 1'
	same "$(stack --stack 'Svc.Ren*' | total)" 3
	same "$(stack --stack Svc.Total)" 'Shop.Svc:get_Total () 1'
}

@test "every tool that shows names takes --csharp, on an old trace too" {
	local calls=$DATA/v11-calls.mlpd.gz
	holds "$(mlpd-report --csharp --reports=call --verbose "$calls")" 'Work.Cpu.AlphaLeaf(int)'
	holds "$(mlpd-to-chrome -q --csharp "$calls")" '"Work.Cpu.AlphaLeaf(int)"'
	holds "$(mlpd-to-pprof -q --csharp "$calls" | gzip -d | tr -d '\0')" 'Work.Cpu.AlphaLeaf(int)'
	holds "$(mlpd-cat --csharp --resolve --type enter --stack AlphaLeaf "$calls")" '"Work.Cpu.AlphaLeaf(int)"'
	holds "$(mlpd-heap --csharp -n 0 "$DATA/v11-heapshot.mlpd.gz")" ' string[]'
}

@test "--no-native counts native code for its managed caller, and keeps the total" {
	cp "$DATA/v17-sample.mlpd.gz" t
	holds "$(stack)" '[native] '
	same "$(stack --no-native | total)" "$(stack | total)"
	empty "$(stack --no-native | sed -n '/;\[native\]/p')"
	same "$(stack --no-native --stack Burn | sed 's/.*;//')" '(wrapper managed-to-native) Work.Native:memfrob (byte[],intptr) 29'
}
