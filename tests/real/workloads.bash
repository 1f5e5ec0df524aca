# Programs from Debian that we did not write, an async service and Finally.cs, with work for each.
# The tests in this folder and tests/bench/real share them.

# shellcheck disable=SC2034 # for those who load this
WORKLOADS=(mcs xbuild nunit boogie json service finally)
WORKLOAD_SOURCES=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# A project whose time goes into xbuild's own evaluation of items and conditions.
write_project() {
	local i
	echo '<Project DefaultTargets="Count" xmlns="http://schemas.microsoft.com/developer/msbuild/2003"><ItemGroup>'
	for ((i = 0; i < $1; i++)); do
		echo "<Part Include=\"part$i.txt\" Condition=\"'\$(Skip)' != '$i'\"><Group>g$((i % 20))</Group></Part>"
	done
	echo '</ItemGroup><Target Name="Count">'
	echo "<WriteLinesToFile File=\"result\" Lines=\"@(Part->'%(Filename)')\" Condition=\"'%(Part.Group)' != 'g3'\" />"
	echo '</Target></Project>'
}

write_boogie_program() {
	local i
	for ((i = 0; i < $1; i++)); do
		echo "procedure Sum$i(n: int) returns (sum: int) requires n >= 0; ensures sum >= 0; {
			var i: int; i := 0; sum := $i;
			while (i < n) invariant sum >= 0; { if (i < 10) { sum := sum + i; } else { sum := sum + 1; } i := i + 1; }
		}"
	done
}

# prepare_workloads SIZE: fills the working folder. At size 10 each takes a second or two.
prepare_workloads() {
	local own=$WORKLOAD_SOURCES programs=$WORKLOAD_SOURCES/../programs
	local json=/usr/lib/cli/Newtonsoft.Json-5.0/Newtonsoft.Json.dll compile=(mcs -debug -optimize+ -warn:0)
	cp "$json" /usr/lib/cli/nunit.framework-*/nunit.framework.dll .
	cc -O2 -D_GNU_SOURCE -shared -fPIC -o libwork.so "$programs/work.c"
	"${compile[@]}" -out:GenSource.exe "$programs/GenSource.cs"
	"${compile[@]}" -out:Finally.exe "$programs/Finally.cs"
	"${compile[@]}" -out:Json.exe -r:"$json" "$own/Json.cs"
	"${compile[@]}" -out:Service.exe -r:"$json" -main:Service "$own/Service.cs" "$own/Json.cs"
	"${compile[@]}" -out:Suite.dll -r:nunit.framework.dll -t:library "$own/Suite.cs"
	mono GenSource.exe $((40 * $1)) >source.cs
	write_project $((500 * $1)) >parts.proj
	write_boogie_program $((100 * $1)) >sums.bpl
	echo "$1" >size
}

# workload_command NAME FOLDER: sets `workload` to the command, which writes into the working folder.
workload_command() {
	local size
	size=$(<"$2/size")
	case $1 in
	mcs) workload=(mcs -t:library -warn:0 -out:result.dll "$2/source.cs") ;;
	xbuild) cp "$2/parts.proj" . && workload=(xbuild /nologo /verbosity:quiet parts.proj) ;;
	nunit) workload=(env CASES=$((100 * size)) nunit-console -nologo -nodots -noresult "$2/Suite.dll") ;;
	boogie) workload=(boogie /nologo /noVerify /infer:j /printInstrumented "$2/sums.bpl") ;;
	json) workload=(mono "$2/Json.exe" $((20 * size))) ;;
	service) workload=(mono "$2/Service.exe" $((30 * size))) ;;
	finally) workload=(mono "$2/Finally.exe" $((70 * size))) ;;
	*) return 1 ;;
	esac
}

# isolated COMMAND...: runs it with a network of its own, which has only the loopback interface.
isolated() {
	PATH=$PATH:/usr/sbin unshare -rn sh -c 'ip link set lo up && exec "$@"' sh "$@"
}
