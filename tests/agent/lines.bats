#!/usr/bin/env bats
# Source lines and C# names, from the symbols of both compilers on a real Mono.
# shellcheck disable=SC2154 # `run` sets the output
load agent

SOURCES=$ROOT/tests/programs

# at WORD: the line of Lines.cs whose comment is that word, as a frame ends in it.
at() {
	echo "Lines.cs:$(grep -n "// $1\$" "$SOURCES/Lines.cs" | cut -d: -f1)"
}

# lines WEIGHT: the stacks of t with lines, without what the class library does below the program.
lines() {
	weights "$1" --lines --no-native | sed -E 's/^(.*Lines\.cs:[0-9]+)(;.*)?( [0-9]+)$/\1\3/' | merged
}

# has_exact_lines PROGRAM.exe
has_exact_lines() {
	local word share total
	mlpd-record -q --lines --cpu=4000 --alloc -o t "$MONO" "$1" 400
	lines samples | grep -F "Lines:Main $(at calls-loops);Lines:Loops " >loops
	total=$(total loops)
	for word in three:50 two:33.3 one:16.7; do
		share=$(grep -F "$(at "${word%:*}") " loops | awk -v all="$total" '{ print 100 * $NF / all }')
		within "$(awk "BEGIN { print $share - ${word#*:} }")" -4 4
	done

	weights alloc-count --lines >made
	holds "$(<made)" "Lines:Main $(at calls-allocate);Lines:Allocate<T_REF> $(at object);Lines 1"
	holds "$(<made)" "Lines:Main $(at calls-allocate);Lines:Allocate<T_REF> $(at array);Lines[] 1"
	same "$(lines throws | grep Lines:Fail)" "$(for word in throw bounds second-bounds null parse; do
		echo "Lines:Main $(at calls-fail);Lines:Fail $(at $word) 1"
	done)"
	holds "$(lines lock-wait)" "Lines:Contend $(at lock) "

	mlpd-report --source Lines.Loops --source-dir "$SOURCES" -f json t |
		jq_true '.source.methods | length == 1 and .[0].file_state == "same"
			and (.[0].lines | max_by(.self).text | endswith("// three"))'
}

@test "samples, allocations, throws, lock waits and callers are on their lines, with an .mdb file" {
	has_exact_lines "$(program Lines)"
}

@test "samples, allocations, throws, lock waits and callers are on their lines, with a portable PDB" {
	roslyn Lines
	has_exact_lines Lines.exe
}

# bats test_tags=fallback
@test "callers are on their lines whichever walk finds the stack" {
	record lines,alloc Lines 1
	holds "$(weights alloc-count --lines)" \
		"Lines:Main $(at calls-allocate);Lines:Allocate<T_REF> $(at object);Lines 1"
}

@test "mprof-report finds the totals of a trace with lines" {
	record lines,alloc,sample=2000,monitor Lines 50
	mlpd-report -f json t >ours
	report --reports=alloc,sample,exception,monitor --traces >theirs
	holds "$(<theirs)" "Total memory allocated: $(jq -r '.alloc | "\(.bytes) bytes in \(.count)"' ours) objects"
	same "$(awk '/anaged hits:/ { print $3 }' theirs)" "$(jq '.sample | .unmanaged - .inferred, .managed' ours)"
	holds "$(<theirs)" "Throws: $(jq .exception.throws ours)"
	holds "$(<theirs)" "Lock acquired: $(jq .monitor.acquired ours)"
}

@test "an assembly without symbols shows as methods, and both summaries name it" {
	cp "$(program Lines)" .
	run -0 mlpd-record --lines --alloc -o t "$MONO" Lines.exe 1
	holds "$output" 'no source lines for Lines.exe; '
	holds "${lines[-1]}" 'mlpd-report --reports=summary t'
	holds "$(mlpd-stack --of alloc-count --short-names --lines -q t)" 'Lines:Main;Lines:Allocate<T_REF>;Lines 1'
	holds "$(mlpd-report --reports=summary t)" 'No symbols, and so no lines: Lines.exe'
}

@test "a small method counts for its caller's line, unless inlining is off" {
	record lines,alloc Lines 1
	same "$(weights alloc-count --lines --class Tiny)" "Lines:Main $(at calls-tiny);Tiny 1"
	mlpd-record -q --lines --alloc --no-inline -o t "$MONO" "$(program Lines)" 1
	same "$(weights alloc-count --lines --class Tiny)" "Lines:Main $(at calls-tiny);Tiny:Make $(at tiny);Tiny 1"
}

@test "each throw has its class without allocations, and its site outside the throw helpers" {
	record sample Lines 1
	mlpd-report --reports=exception --short-names -f json --stack Lines.Fail t | jq -c .exception >found
	jq_true '.unknown_class == 0 and (.classes | map({(.name): .throws}) | add) == {IndexOutOfRangeException: 2,
		FormatException: 1, InvalidOperationException: 1, NullReferenceException: 1}' found
	jq_true '.sites | length == 2 and all(.name | contains("Throw") | not)' found
}

@test "the summary finds the time of the JIT compiler" {
	mlpd-record -q --cpu=4000 -o t "$MONO" -O=-aot "$(program Names)"
	mlpd-report --reports=summary -f json t | jq_true '.summary | .cpu.compiling > .samples / 3'
	mlpd-record -q --cpu=1000 -o t "$MONO" "$(program Lines)" 400
	mlpd-report --reports=summary -f json t | jq_true '.summary | .cpu.own > .samples / 2'
}

# marks PROGRAM.exe: the stacks that make a Mark, without their common ends.
marks() {
	mlpd-record -q --alloc --no-inline -o t "$MONO" "$1"
	mlpd-stack -q --csharp --class Mark t | sed 's/^Shop.Cart.Main();//; s/;Mark.Make();Mark 16$//' | sort
}

@test "the code that mcs and Roslyn generate has the programmer's names" {
	cat >both <<-'END'
		Shop.Box<T>.Box() (static)
		Shop.Box<T>.Box(int?)
		Shop.Box<T>.Changed.add
		Shop.Box<T>.Count.get
		Shop.Box<T>.Count.set
		Shop.Box<T>.IDisposable.Dispose()
		Shop.Box<T>.operator +(Box<T>, float)
		Shop.Box<T>.this[string].get
		Shop.Box<string>.Lid<int>.Lift(string, int[], ref int)
		Shop.Cart.Items (iterator)
		Shop.Cart.Pay(int);Shop.Cart.Call(Func<int>);Shop.Cart.Pay (lambda)
		Shop.Cart.Render (async)
		Shop.Cart.Render (async);Shop.Cart.Call(Func<int>);Shop.Cart.Render (lambda)
	END
	same "$(marks "$(program Names)")" "$(echo 'Shop.Cart.Ship (async)' | sort - both)"
	roslyn Names -d:LOCAL_FUNCTIONS
	same "$(marks Names.exe)" "$(printf '%s\n' 'Shop.Cart.Ship (async lambda)' \
		'Shop.Cart.Add(int);Shop.Cart.Add.Round(long)' | sort - both)"
}
