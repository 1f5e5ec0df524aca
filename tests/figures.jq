# The figures of an .expect.json file, from `mlpd-cat --resolve` without calls and allocations.
# Prints each one that differs from $expect[0].
def total(f): reduce f as $n (0; . + $n);
def of($type): .[] | select(.type == $type);
def count(f): total(f | 1);
def tally(f): reduce f as $key ({}; .[$key] += 1);

def snapshots:
	reduce (.[] | select(.type == "heap_start" or .type == "heap_object")) as $e ([];
		if $e.type == "heap_start" then . + [{}]
		else .[-1][$e.class_name] |= {count: (.count + ([$e.size, 1] | min)), bytes: (.bytes + $e.size)} end)
	| map(select(length > 0) | {count: total(.[].count), bytes: total(.[].bytes), classes: .});

([of("jit")] | reduce .[] as $e ({}; .[$e.method] = $e) | map(select(.address != "0x0"))) as $compiled
| {
	data_version: .[0].data_version,
	pointer_size: .[0].pointer_size,
	jit: {
		compiled_methods: ($compiled | length),
		code_size: total($compiled[].size),
		helpers: count(of("helper")),
		helpers_code_size: total(of("helper").size)
	},
	gc: {
		gen0: count(of("gc_phase") | select(.phase == "start" and .generation == 0)),
		gen1: count(of("gc_phase") | select(.phase == "start" and .generation == 1)),
		moves: total(of("gc_moves").moves | length),
		resizes: count(of("gc_resize"))
	},
	exceptions: {throws: count(of("throw"))},
	monitors: {
		contentions: count(of("monitor") | select(.phase == "contention")),
		acquired: count(of("monitor") | select(.phase == "acquired")),
		failures: count(of("monitor") | select(.phase == "failed"))
	},
	samples: {total: count(of("sample")), methods: tally(of("sample").ip_names[0])},
	heapshots: snapshots,
	counters: ([of("counter_values")] | sort_by(.time) | reduce .[].values[] as $v ({}; .[$v.name // ""] = $v.value)),
	coverage: (first(of("coverage_assembly") | select(.name == "Workload") | {methods, covered}) // null),
	thread_names: ([of("thread_name").name] | unique)
} as $got
| $expect[0]
| del(.truncated, .calls, .allocations, .samples.managed, .samples.unmanaged) as $wanted
| ($wanted | paths(type == "number" or type == "string")), (("heapshots", "thread_names") as $key | select(has($key)) | [$key, ($wanted[$key] | length)])
| . as $path
| select(($got | getpath($path)) != ($wanted | getpath($path)))
| "\($path | map(tostring) | join(".")): got \($got | getpath($path)), wanted \($wanted | getpath($path))"
