#!/usr/bin/env bats
# Coverage on a real Mono, however the program ends and wherever its code runs.
load agent
load steps

# covered MONO_ARGUMENT...: records into t. The agent must have nothing to say.
covered() {
	mlpd-record -q --coverage -o t "$MONO" "$@" 2>said
	empty "$(<said)"
}

# figures JQ_PROGRAM: runs it on the report's coverage of t.
figures() {
	mlpd-report -q -f json --reports=coverage t | jq -cr ".coverage | $1"
}

# runs METHOD
runs() {
	figures "[.files[].methods[] | select(.name == \"$1\").hits] | add"
}

# has_rounds N: each marked line of Covered.cs has the hits of so many rounds, and the summary
# counts the methods that lcov lists.
has_rounds() {
	local source=$ROOT/tests/programs/Covered.cs
	mlpd-report -q -f lcov t >info
	awk -v rounds="$1" '/; .*\/\/ runs [0-9]+$|; \/\/ runs [0-9]+$/ { print "DA:" NR "," $NF * rounds }' \
		"$source" >wanted
	same "$(wc -l <wanted)" 12 &&
		same "$(sed -n '/^SF:.*Covered.cs/,/^end/p' info | grep -Fxf wanted)" "$(<wanted)" &&
		same "$(figures '.assemblies[] | "\(.methods) \(.covered + .partly_covered)"')" \
			"$(awk -F: '/^FNF/ { all += $2 } /^FNH/ { run += $2 } END { print all, run }' info)"
}

# serving COMMAND...: starts it on Covered.exe, which has made a round when this returns.
serving() {
	local exe
	exe=$(program Covered)
	rm -f orders replies t
	mkfifo orders replies
	env --default-signal "$@" "$exe" <orders >replies 2>said 3>&- &
	started=$!
	# shellcheck disable=SC2034 # step uses them
	exec {orders}>orders {replies}<replies
	step round
}

recorded_process() {
	mlpd-cat -q t | jq -s '.[0].pid'
}

# shellcheck disable=SC2016 # the backquotes are in names
@test "lines go to their own file, overloads stay apart, and a run's records come once each" {
	covered "$(program Covered)" round mortal
	has_rounds 1
	same "$(figures '.files[] | select(.name | endswith("Elsewhere.cs")) | [.methods, .lines]')" \
		'[[],[{"line":501,"hits":1}]]'
	same "$(figures '.files[].methods[] | select(.name | test("Pick|Put|Explicit|ctor|Finalize")) | "\(.hits) \(.name)"')" \
		'1 Covered.Mortal:Finalize ()
1 Covered:Pick<A,B> ()
3 Covered:Pick<A> ()
1 Meters:op_Explicit (Meters)
2 Meters:op_Explicit (Meters) #2
1 Pool<T>:Put (System.Collections.Generic.List`1<T>,Pool`1/Slot<T>&,int[,])
2 Pool<T>:Put (T)
1 Split:.ctor ()'
	same "$(events coverage_method 'length - (map([.token, .file]) | unique | length)') $(number coverage_assembly)" '0 1'
}

@test "a program whose methods all run has 100 %, with debugging symbols or without" {
	cat >All.cs <<-'EOF'
		using System.Runtime.InteropServices;
		interface IJob { int Run (); }
		delegate int Job ();
		abstract class Base : IJob { public abstract int Run (); }
		class All : Base {
			[DllImport ("libc")] static extern int getpid ();
			public override int Run () { return 0; }
			static int Main () { return new Job (new All ().Run) (); }
		}
	EOF
	"$MCS" -debug -warn:0 All.cs
	covered All.exe
	holds "$(mlpd-report --reports=coverage t)" 'All.exe) 100% covered (2 methods - 2 covered)'
	rm All.exe.mdb
	covered All.exe
	holds "$(mlpd-report --reports=coverage t)" 'All.exe) 100% covered (4 methods - 4 covered)'
}

@test "coverage survives the signals that end a program, which dies by them as before" {
	local signal
	for signal in TERM INT HUP; do
		serving mlpd-record -q --coverage -o t "$MONO"
		kill -"$signal" "$started"
		ends_with $((128 + $(kill -l "$signal")))
		has_rounds 1

		serving "$MONO" --profile=mlpd:coverage,output=t
		step spin
		kill -"$signal" "$started"
		ends_with $((128 + $(kill -l "$signal")))
		has_rounds 1
	done
	serving mlpd-record -q --coverage -o t "$MONO"
	eventually test -s t
	kill "$(recorded_process)"
	ends_with 143
	has_rounds 1
}

@test "a signal that the program ignores stays ignored" {
	serving env --ignore-signal=HUP "$MONO" --profile=mlpd:coverage,output=t
	kill -HUP "$started"
	step round
	finish
	has_rounds 2
}

@test "coverage survives an exit, an exception and a crash, and the status is that of a plain run" {
	local ending plain exe
	exe=$(program Covered)
	ulimit -c 0
	for ending in exit throw abort; do
		run "$MONO" "$exe" round $ending
		plain=$status
		((plain))
		run -"$plain" mlpd-record -q --coverage -o t "$MONO" "$exe" round $ending
		has_rounds 1
	done
	# What Mono 5 makes of this depends on what lies on the stack.
	run ! mlpd-record -q --coverage -o t "$MONO" "$exe" round fault
	has_rounds 1
}

@test "a stop leaves coverage in the file, and later hits add to it" {
	serving mlpd-record --coverage -o t "$MONO"
	kill -USR1 "$started"
	eventually grep -q 'can be read' said
	eventually has_rounds 1
	kill -USR1 "$started"
	step round
	step mortal
	finish
	has_rounds 2
	same "$(figures '.assemblies[].classes | map(select(.name == "Covered.Mortal").covered)')" '[1]'
}

@test "what a waiting program has covered is written before any SIGKILL" {
	serving "$MONO" --profile=mlpd:coverage,output=t
	eventually has_rounds 1
	kill -KILL "$started"
	ends_with 137
	has_rounds 1
}

@test "mlpd-record has the coverage of a busy program that SIGKILL ends" {
	serving mlpd-record --coverage -o t "$MONO"
	step spin
	eventually test -s t
	step nap
	kill -KILL "$(recorded_process)"
	ends_with 137
	has_rounds 1
	holds "$(<said)" 'wrote coverage'
}

@test "code that runs in several domains adds up, though they are unloaded" {
	covered "$(program Covered)" visit visit
	has_rounds 6
}

@test "an assembly that only an unloaded domain had keeps its coverage, and nothing loads early" {
	cat >Host.cs <<-'EOF'
		using System;
		class Host {
			static void Main (string [] args)
			{
				for (int i = 0; i < 2; i++) {
					var setup = new AppDomainSetup { ShadowCopyFiles = "true", CachePath = args [1], ApplicationName = "host" };
					AppDomain domain = AppDomain.CreateDomain ("guest", null, setup);
					domain.ExecuteAssembly (args [0], new [] { "round" });
					AppDomain.Unload (domain);
				}
				AppDomain.CurrentDomain.AssemblyResolve += (sender, wanted) => {
					Console.WriteLine ("resolving");
					return System.Reflection.Assembly.LoadFrom ("hidden/Late.dll");
				};
				Use ();
			}
			static void Use () { Console.WriteLine (new Heir ()); }
		}
		class Heir : Late { public void Never (Late other) { Console.WriteLine (other); } }
	EOF
	mkdir hidden
	echo 'public class Late { }' >Late.cs
	"$MCS" -t:library -out:hidden/Late.dll Late.cs
	"$MCS" -debug -r:hidden/Late.dll Host.cs
	same "$(covered Host.exe "$(program Covered)" "$PWD/cache")" $'resolving\nHeir'
	same "$(runs 'Square:Sides ()') $(runs 'Heir:Never (Late)')" '6 0'
	same "$(figures '[.assemblies[].name]')" '["Covered","Host","Late"]'
}

@test "a precompiled assembly is covered, and an embedding host gets lines" {
	local prefix
	prefix=$(prefix)
	cp "$(program Covered)"* .
	"$MONO" --aot Covered.exe >/dev/null
	[[ -s Covered.exe.so ]]
	covered Covered.exe round
	has_rounds 1

	cc -o embedder "$ROOT/tests/programs/embedder.c" -I"$prefix/include/mono-2.0" -L"$prefix/lib" \
		-Wl,-rpath,"$prefix/lib" -lmonosgen-2.0
	MONO_PATH=$prefix/lib/mono/4.5 mlpd-record -q --coverage -o t ./embedder Covered.exe round
	has_rounds 1
}
