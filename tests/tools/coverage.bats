#!/usr/bin/env bats
# How the report adds up coverage that a trace gives in several records.
load ../helpers

# method SERIAL TOKEN NAME FILE [OFFSET_DELTA:LINE:HITS]...
method() {
	local statement delta line hits
	echo "1 1 coverage_method \"assembly_name\":\"app\",\"class_name\":\"C\",\"name\":\"$3\",\"signature\":\"\",\"file\":\"$4\",\"token\":$2,\"serial\":$1,\"statements\":$(($# - 4))"
	for statement in "${@:5}"; do
		IFS=: read -r delta line hits <<<"$statement"
		echo "1 1 coverage_statement \"serial\":$1,\"offset_delta\":$delta,\"hits\":$hits,\"line\":$line,\"column\":0"
	done
}

# class NAME METHODS COVERED
class() {
	echo "1 1 coverage_class \"assembly_name\":\"app\",\"name\":\"$1\",\"methods\":$2,\"covered\":$3,\"partly_covered\":0"
}

# assembly GUID METHODS COVERED
assembly() {
	echo "1 1 coverage_assembly \"name\":\"app\",\"guid\":\"$1\",\"file\":\"app.dll\",\"methods\":$2,\"covered\":$3,\"partly_covered\":0"
}

# lcov: of the events on standard input, on one line.
lcov() {
	trace 15 | mlpd-report -f lcov | grep -E '^(SF|FNDA|DA)' | paste -sd' '
}

@test "the records of one method add up by statement, before a line takes its busiest" {
	same "$({
		method 0 1 F a.cs 0:5:1 2:6:1 2:6:0
		method 1 1 F a.cs 0:5:1 2:6:0 2:6:1
	} | lcov)" 'SF:a.cs FNDA:2,C:F () DA:5,2 DA:6,1'
}

@test "a method in two files is listed in the first, and one that ran has hits" {
	same "$({
		method 0 1 .ctor b.cs 9:2:1
		method 1 1 .ctor a.cs 0:7:1
		method 2 2 Loop b.cs 2:4:0 5:3:1
	} | lcov)" 'SF:a.cs DA:7,1 SF:b.cs FNDA:1,C:.ctor () FNDA:1,C:Loop () DA:2,1 DA:3,1 DA:4,0'
}

@test "overloads that are spelled alike stay apart, in each of several traces" {
	{ method 0 1 F a.cs 0:1:3 && method 1 2 F a.cs 0:2:0; } | trace 15 | mlpd-cat -o t.mlpd
	same "$(mlpd-report -f lcov t.mlpd t.mlpd | grep FNDA)" $'FNDA:6,C:F ()\nFNDA:0,C:F () #2'
}

@test "later totals replace those of the same build, and no others" {
	same "$({
		class C 2 0 && class D 1 0 && assembly one 3 0
		class C 5 5 && assembly two 5 5
		class C 2 2 && assembly one 3 2
	} | trace 15 | mlpd-report -f json --reports=coverage |
		jq -c '.coverage.assemblies | map([.methods, .covered, (.classes | map([.name, .methods, .covered]))])')" \
		'[[3,2,[["C",2,2],["C",5,5],["D",1,0]]],[5,5,[]]]'
}
