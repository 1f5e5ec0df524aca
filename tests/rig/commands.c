#include "tests/rig/commands.h"

#include "base/compiler.h"

#define MORE_REPORTS "--reports=stats,slowest,thread,sample,call,heapshot,native"

const struct command commands[] = {
	{"mlpd-cat", valid_jsonl},
	{"mlpd-cat -f mlpd -z", valid_mlpd},
	{"mlpd-cat --resolve", valid_jsonl},
	{"mlpd-cat -f text", valid_text},
	{"mlpd-cat --data-version 2", valid_mlpd},
	{"mlpd-cat --data-version 7", valid_mlpd},
	{"mlpd-cat --data-version 12", valid_mlpd},
	{"mlpd-cat --data-version 14", valid_mlpd},
	{"mlpd-cat --data-version 17", valid_mlpd},
	{"mlpd-filter --from 2ms --to 900ms", valid_mlpd},
	{"mlpd-filter --thread *e* -f jsonl", valid_jsonl},
	{"mlpd-filter --stack *e* --not-stack *q*", valid_mlpd},
	{"mlpd-filter --class *e* --last 2s", valid_mlpd},
	{"mlpd-filter --type sample,alloc,native,heap,counter", valid_mlpd},
	{"mlpd-filter --not-type call,jit --not-thread *r", valid_mlpd},
	{"mlpd-filter --span *e* --slower-than 1ms --from 2ms", valid_mlpd},
	{"mlpd-stack", valid_folded},
	{"mlpd-stack --of call-time --by-span --slower-than 3ms --diff-faster", valid_folded},
	{"mlpd-stack --of sample-time --offsets --idle -f speedscope", valid_json},
	{"mlpd-stack --of call-time --by-thread -f svg", valid_svg},
	{"mlpd-stack --of calls --wrappers --short-names -f html", valid_html},
	{"mlpd-stack --of alloc-bytes --reverse -f svg", valid_svg},
	{"mlpd-stack --of calls --reverse -f svg", valid_svg},
	{"mlpd-stack --of throws --reverse --by-thread", valid_folded},
	{"mlpd-stack --of lock-wait --from 1ms -f speedscope", valid_json},
	{"mlpd-stack --of live-bytes --stack *", valid_folded},
	{"mlpd-stack --of native-leaked -f html --reverse", valid_html},
	{"mlpd-stack --of native-peak --thread *", valid_folded},
	{"mlpd-stack --of native-temporary --to 900ms", valid_folded},
	{"mlpd-stack --csharp --lines --no-native -f speedscope", valid_json},
	{"mlpd-stack --diff @ --normalize -f svg", valid_svg},
	{"mlpd-stack --of alloc-count --diff @ -f html", valid_html},
	{"mlpd-stack --of alloc-bytes --diff @ --normalize", valid_folded},
	{"mlpd-to-pprof", valid_pprof},
	{"mlpd-to-pprof --of alloc-bytes --short-names - @", valid_pprof},
	{"mlpd-to-pprof --of call-time --wrappers", valid_pprof},
	{"mlpd-to-pprof --of live-count --snapshot 0", valid_pprof},
	{"mlpd-to-pprof --of native-bytes", valid_pprof},
	{"mlpd-to-chrome", valid_json},
	{"mlpd-to-chrome --all-counters --idle --wrappers --short-names", valid_json},
	{"mlpd-to-chrome --from 1ms --to 900ms --min-duration 50us", valid_json},
	{"mlpd-report", valid_text},
	{"mlpd-report --traces --verbose --counters-sort=category", valid_text},
	{"mlpd-report --traces -f json", valid_json},
	{"mlpd-report " MORE_REPORTS " --short-names -n 3 - @", valid_text},
	{"mlpd-report " MORE_REPORTS " --method * --from 1ms -f json", valid_json},
	{"mlpd-report --find=S:1 --track=0x10000 --traces", valid_text},
	{"mlpd-report --reports=latency --fail-above latency-p99:*Main*=1s", valid_text},
	{"mlpd-report --reports=summary", valid_text},
	{"mlpd-report --source * --of alloc-bytes", valid_text},
	{"mlpd-report --diff @ --explain --normalize -f json", valid_json},
	{"mlpd-report -f lcov", valid_lcov},
	{"mlpd-report --diff @ --fail-above alloc-bytes:*e*=+5%", valid_text},
	{"mlpd-report --diff @ --fail-above gc-pause-p90=+1ms -f json", valid_json},
	{"mlpd-heap", valid_text},
	{"mlpd-heap --list", valid_text},
	{"mlpd-heap --list -f json", valid_json},
	{"mlpd-heap --leaks --short-names", valid_text},
	{"mlpd-heap --leaks -f json", valid_json},
	{"mlpd-heap --paths * --csharp", valid_text},
	{"mlpd-heap --paths *e* --snapshot 0 -f json", valid_json},
	{"mlpd-heap --base-snapshot 0 --class *e* --fail-above live-bytes:*=+1k", valid_text},
	{"mlpd-heap --diff @ -f json", valid_json},
	{"mlpd-heap -f folded --reverse", valid_folded},
	{"mlpd-heap -f svg --base-snapshot 0", valid_svg},
	{"mlpd-heap -f html --from 1ms", valid_html},
	{"mlpd-heap -f heapsnapshot", valid_json},
};

const size_t command_count = COUNT_OF(commands);

const char *command_judge(const struct command *command, const struct outcome *outcome)
{
	int status = outcome->status;
	const char *why = valid_text(outcome->messages);

	if (why)
		return why;
	if (status != 0 && status != 1 && status != 3 &&
	    (status != 4 || !strstr(command->line, "--fail-above")))
		return "a status that is not documented";
	if (status && !outcome->messages.size)
		return "a failure without a message";
	if (status == 1)
		return NULL;
	return outcome->output.size ? command->valid(outcome->output) : "an empty success";
}

int command_check(const struct command *command, struct bytes input, struct bytes other)
{
	struct outcome outcome = run((struct job){command->line, input, .other = other});
	const char *why = command_judge(command, &outcome);

	if (!why && strstr(outcome.messages.data, ": out of memory\n"))
		why = "a false claim that memory ran out";
	if (why)
		CHECK_FAIL("%s: %s, with status %d after:\n%s", command->line, why, outcome.status,
		           outcome.messages.data);
	outcome_free(outcome);
	return outcome.status;
}
