#!/usr/bin/env bats
# mlpd-record --native, on Mono and on plain programs. RUNS sets how often the crowd runs.
load agent

setup_file() {
	cc -O2 -D_GNU_SOURCE -o "$BATS_FILE_TMPDIR/blocks" "$ROOT/tests/programs/blocks.c"
	c++ -O2 -std=c++17 -o "$BATS_FILE_TMPDIR/boxes" "$ROOT/tests/programs/boxes.cc"
	export PATH=$BATS_FILE_TMPDIR:$PATH
}

# native [OPTION]... -- COMMAND...: into t, with the program's output in `printed`.
native() {
	timeout -k 5 120 mlpd-record -o t --native "$@" >printed 2>said || { cat said >&2 && return 1; }
	empty "$(sed '/^mlpd-record: /d' said)"
}

# sites WEIGHT FUNCTION...: the weight under each of those native functions, on one line.
sites() {
	local name
	weights "native-$1" | sed 's/\.\(constprop\|isra\|part\)\.[0-9]*//g; s/ [0-9]*$/;&/' >stacks
	for name in "${@:2}"; do under "[native] $name;" <stacks; done | paste -sd' '
}

@test "each managed site has the bytes that the program prints, and only Leak leaks" {
	local threads site count bytes
	for threads in 1 4; do
		native -- "$MONO" "$(program Native)" 3 $threads
		weights native-bytes | grep -F '[native] work_new;' >all
		weights native-count | grep -F '[native] work_new;' >counts
		weights native-leaked | grep -F '[native] work_new;' >leaked
		while read -r site count bytes; do
			same "$site $(under "Native:$site;" <counts) $(under "Native:$site;" <all)" "$site $count $bytes"
		done < <(grep -v Global printed)
		same "$(total leaked)" "$(awk '/Leak/ { print $3 }' printed)"
		same "$(under 'Native:Leak;' <leaked)" "$(total leaked)"
		# Mono compiles the first call of work_delete, and allocates as it does.
		within "$(weights native-temporary | grep -F work_new | under 'Native:Churn;')" $((23999 * threads)) $((24000 * threads))
	done
	within "$(weights native-count | under '[truncated]')" 0 2000
}

@test "a callback has managed and native frames in their true order" {
	native -- "$MONO" "$(program Native)" 1
	local marker='[Unmanaged->Managed]'
	holds "$(weights native-count)" \
		";Native:Outer;$marker;[native] work_each;Native:Inner;$marker;[native] work_new;[native] new_inner 1000"
	holds "$(weights native-count --wrappers)" \
		"[native] work_each;(wrapper native-to-managed) Native:Inner;Native:Inner;(wrapper managed-to-native) Native:work_new;$marker;"
	same "$(events jit 'map(select(.name == "[native] work_new")) | length')" 1
	holds "$(report --reports=alloc)" \
		"Total memory allocated: $(weights native-bytes | total) bytes in $(weights native-count | total) objects"
}

@test "it combines with the other modes, and adds nothing to managed totals" {
	native --alloc --cpu=2000 --calls='Native:*' --heapshot=exit -- "$MONO" "$(program Native)" 2 2
	same "$(weights native-leaked | grep -F work_new | total)" 40000
	same "$(weights calls | of Native:Inner)" 4000
	same "$(weights alloc-bytes | under '[native]')" 0
	same "$(mlpd-report -f json t | jq -c '[.alloc.bytes, .native.bytes]')" \
		"[$(weights alloc-bytes | total),$(weights native-bytes | total)]"
}

@test "behind a wrapper the trace is Mono's, from its start, and a second Mono has its own" {
	local exe
	exe=$(program Native)
	# shellcheck disable=SC2016
	native -- bash -c '"$0" --version && "$0" "$1" 1 && "$0" "$1" 2; true' "$MONO" "$exe"
	same "$(weights native-leaked | grep -F work_new | total)" 10000
	same "$(weights native-count | grep -c execute_command)" 0
	same "$(mlpd-stack --of native-leaked t.[0-9]* | grep -F work_new | total)" 20000
	native -- blocks exec "$MONO" "$exe" 1
	same "$(sites count mountain work_new)" '0 9010'
}

@test "without mlpd-record it needs LD_PRELOAD, and says so" {
	run -0 profiled native,output=t "$(program Native)" 1
	holds "$output" LD_PRELOAD
	LD_PRELOAD=libmono-profiler-mlpd.so record native Native 1
	same "$(weights native-leaked | grep -F '[native] new_inner' | total)" 10000
}

@test "every allocator is seen, from the first constructor to the last destructor" {
	native -- blocks kinds
	holds "$(<said)" 'no Mono loaded the agent'
	local names=(first churn mountain leak grow aligned last)
	same "$(sites count "${names[@]}")" '1 1000 2 10 3 5 1'
	same "$(sites bytes "${names[@]}")" '11 100000 5000000 10000 4010 54265 13'
	same "$(sites leaked "${names[@]}")" '11 0 0 10000 3000 0 13'
	same "$(sites peak "${names[@]}")" '11 0 5000000 0 0 0 0'
	same "$(sites temporary "${names[@]}")" '0 1000 1 0 2 5 0'
}

@test "a block is freed on another thread, even as that ends" {
	native -- blocks threads
	same "$(sites bytes give farewell)" '777 5'
	same "$(sites leaked give farewell)" '0 5'
}

@test "a forked child records nothing, exec starts afresh, and SIGKILL loses nothing" {
	native -- blocks fork
	same "$(sites count churn leak)" '1000 10'
	native -- blocks exec blocks churn 7
	same "$(sites count churn leak)" '7 10'
	run -137 mlpd-record -o t --native -- blocks kill
	same "$(sites count churn leak last)" '1000 10 0'
}

@test "a plain program can record more than the ring holds" {
	native -z -- blocks churn 1500000
	same "$(sites temporary churn)" 1500000
}

@test "names come from symbol tables and debug files, also of a library that is gone" {
	local name
	for name in alpha beta gamma bare; do
		cc -O2 -shared -fPIC -Dnew_inner="new_$name" -o "$name.so" "$ROOT/tests/programs/work.c"
	done
	objcopy --only-keep-debug gamma.so gamma.debug
	objcopy --strip-all --add-gnu-debuglink=gamma.debug gamma.so
	strip bare.so
	native -- blocks plug ./alpha.so ./beta.so ./gamma.so ./bare.so ./alpha.so
	same "$(sites bytes new_alpha new_beta new_gamma work_new)" '642 321 321 1605'
	holds "$(<stacks)" '[native] work_new;[native] bare.so+0x'
}

@test "a stack that cannot be followed is marked, and its bytes still count" {
	native -- blocks context
	holds "$(weights native-leaked)" '[truncated];[native] leak 10000'
	native --agent maxframes=2 -- blocks
	holds "$(weights native-leaked)" '[truncated];[native] main;[native] leak 10000'
}

@test "C++ names are demangled, and new and delete are seen" {
	native -- boxes
	weights native-bytes >all
	weights native-leaked >leaked
	same "$(under 'shop::Box<int>::make();[native] operator new(unsigned long)' <leaked)" 400
	same "$(under 'shop::Box<char>::make()' <all) $(under 'Box<char>' <leaked)" '100 0'
	same "$(under 'shop::ship()' <all) $(under 'shop::ship()' <leaked)" '1024 0'
}

# theirs COST: the total of heaptrack's file by that cost.
theirs() {
	heaptrack_print -f their.* --disable-builtin-suppressions -F folded --flamegraph-cost-type "$1" >/dev/null
	total folded
}

@test "counts, leaks and peaks agree with heaptrack's" {
	local command pool
	for command in blocks boxes; do
		rm -f their.*
		heaptrack -o their $command >/dev/null 2>&1
		native -- $command
		# libstdc++ keeps a pool for exceptions. heaptrack loads that library, and frees the pool.
		pool=$(weights native-leaked | under libstdc++)
		if [[ $command == blocks ]]; then
			pool=$(heaptrack_print -f their.* -F folded --flamegraph-cost-type peak >/dev/null &&
				awk '!/blocks|first|mountain/ { sum += $NF } END { print sum }' folded)
			same "$(theirs allocations) $(theirs peak)" \
				"$(($(weights native-count | total) + 1)) $(($(weights native-peak | total) + pool))"
			same "$(theirs leaked)" "$(weights native-leaked | total)"
		else
			same "$(theirs allocations) $(theirs peak)" \
				"$(weights native-count | total) $(weights native-peak | total)"
			same "$(theirs leaked)" "$(($(weights native-leaked | total) - pool))"
		fi
	done
}

@test "sampled blocks scale back up, and keep their fates" {
	timeout 120 mlpd-record -q -o t --native=2k -- "$MONO" "$(program Native)" 40 2 >printed
	within "$(weights native-bytes | under 'Native:Churn;')" $((40960000 * 9 / 10)) $((40960000 * 11 / 10))
	holds "$(<notes)" estimates
	weights native-leaked | grep -F work_new >leaked
	within "$(total leaked)" 600000 1000000
	same "$(under 'Native:Leak;' <leaked)" "$(total leaked)"
	within "$(number alloc)" 10000 60000
	run -2 mlpd-record --native --data-version 12 -- true
	holds "$output" 'needs data version 13'
}

@test "a program that the preload cannot reach is told apart" {
	echo 'int main(void) { return 0; }' | cc -static -x c -o alone -
	run -125 mlpd-record --native -- ./alone
	holds "$output" static
}

@test "a crowd of threads ends well with the native heap, samples and allocations, run after run" {
	local round
	for ((round = 0; round < ${RUNS:-3}; round++)); do
		echo "run $round"
		native --cpu=2000 --alloc -- "$MONO" "$(program Crowd)"
		same "$(weights alloc-count | of Token Stumble)" '36000 360'
		(($(weights native-count | under Crowd:Generate) > 72))
	done
}
