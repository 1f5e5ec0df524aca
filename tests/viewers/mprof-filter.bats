#!/usr/bin/env bats
# Filtered traces in Mono's own mprof-report. TRACES may name another folder.
# shellcheck disable=SC2317,SC2154 # `each` calls the functions and sets their variables
load helpers

report() {
	timeout 20 mprof-report --verbose --traces --reports=call,alloc,exception,heapshot,thread "$1" 2>&1
}

count() {
	grep -aEc "$@" || true
}

@test "mprof-report opens what it opened before, with no name lost and no new unmatched leave" {
	check() {
		local options
		report "$trace" >whole || return 0
		! grep -aq 'unhandled profiler event' whole || return 0
		while read -ra options; do
			mlpd-filter -q -o part "${options[@]}" "$trace" 2>errors || [[ $? == 3 ]] || {
				grep -Eq 'nothing is selected|no (method|class|thread) matches' errors
				continue
			}
			report part >filtered
			grep -aq 'Mono log profiler data\|summary' filtered
			same "$(count 'unhandled profiler event' filtered)" 0
			(($(count 'unmatched leave' filtered) <= $(count 'unmatched leave' whole)))
			empty "$(comm -13 <(grep -aoE '(unknown method|unresolved class) 0x[0-9a-f]+' whole | sort -u) \
				<(grep -aoE '(unknown method|unresolved class) 0x[0-9a-f]+' filtered | sort -u))"
		done <<-'EOF'
			--from 0.2
			--time 0.05-0.35
			--thread alpha
			--not-thread alpha --not-type call
			--not-stack Middle
			--class Small
		EOF
	}
	each '*' check
}

@test "it finds the calls of a thread and the allocations of a class" {
	mlpd-filter --thread alpha -o part "$DATA/v17-calls.mlpd.gz"
	holds "$(report part)" "Total calls: $(mlpd-stack --of calls --wrappers --by-thread "$DATA/v17-calls.mlpd.gz" | grep '^\[alpha\]' | total)"
	mlpd-filter --class Small -o part "$DATA/v17-calls.mlpd.gz"
	holds "$(report part)" 'Total memory allocated: 24000 bytes in 1000 objects'
}
