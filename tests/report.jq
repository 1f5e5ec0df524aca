# The figures of an .expect.json file, from `mlpd-report -f json`. Prints each one that differs
# from $expect[0].
def by_name(f): map({key: .name, value: f}) | from_entries;
def generation($n): [.gc.generations[] | select(.generation == $n).count][0] // 0;
def sizes: {count, bytes, classes: (.classes | by_name({count, bytes}))};

{
	data_version: .header.processes[0].data_version,
	pointer_size: .header.processes[0].pointer_size,
	jit: (.jit | {compiled_methods, code_size: .code_bytes, helpers, helpers_code_size: .helper_bytes}),
	gc: {gen0: generation(0), gen1: generation(1), moves: .gc.moves, resizes: .gc.resizes},
	exceptions: .exception,
	monitors: .monitor,
	calls: {total: .call.calls, methods: (.call.methods | by_name(.calls))},
	allocations: (.alloc | sizes),
	samples: (.sample | {total, managed, unmanaged, methods: (.methods | by_name(.hits))}),
	heapshots: (.heapshot.snapshots | map(sizes)),
	counters: (.counters.counters | by_name(.value)),
	coverage: (.coverage.assemblies | by_name(.) | .Workload),
	thread_names: ([.thread.threads[] | .name // empty, .earlier_names[]?] | unique)
} as $got
| $expect[0]
| del(.truncated) as $wanted
| ($wanted | paths(type == "number" or type == "string")), (("heapshots", "thread_names") as $key | select(has($key)) | [$key, ($wanted[$key] | length)])
| . as $path
| select(($got | getpath($path)) != ($wanted | getpath($path)))
| "\($path | map(tostring) | join(".")): got \($got | getpath($path)), wanted \($wanted | getpath($path))"
