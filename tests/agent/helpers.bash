# What the tests that run Mono load. MONO and MCS name the runtime and its compiler.
load ../helpers

export MONO=${MONO:-mono} MCS=${MCS:-mcs} PROGRAMS=$BATS_SUITE_TMPDIR/programs
LD_LIBRARY_PATH=$(realpath "${MLPD_BIN:-$ROOT/bin}/../lib"):$PROGRAMS${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH MONO_DEBUG=no-gdb-backtrace

is_mono_5() {
	[[ $("$MONO" --version) == *' version 5.'* ]]
}

# program NAME: the path of tests/programs/NAME.cs, compiled once for the whole run.
program() {
	local sources=$ROOT/tests/programs more=()
	! grep -q 'Mlpd\.Span' "$sources/$1.cs" || more=("$ROOT/lib/span/Mlpd.cs")
	mkdir -p "$PROGRAMS"
	(
		flock 9
		[[ -e $PROGRAMS/libwork.so ]] ||
			cc -O2 -g -D_GNU_SOURCE -shared -fPIC -o "$PROGRAMS/libwork.so" "$sources/work.c" || exit
		[[ -e $PROGRAMS/$1.exe ]] ||
			"$MCS" -unsafe -optimize+ -debug -warn:0 -out:"$PROGRAMS/$1.exe" "$sources/$1.cs" "${more[@]}"
	) 9>"$PROGRAMS/lock" >&2 || return
	echo "$PROGRAMS/$1.exe"
}

# roslyn NAME [OPTION]...: compiles tests/programs/NAME.cs here, with a portable PDB.
roslyn() {
	"$ROOT/.build/mono/6.12/bin/csc" -nologo -debug:portable -optimize+ -warn:0 "${@:2}" "$ROOT/tests/programs/$1.cs"
}
