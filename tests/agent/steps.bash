# Runs tests/programs/Steps.cs in the background, one step at a time.

# begin COMMAND...: starts it with the path of Steps.exe added, and waits for the program.
# Its process id is in $started, and its messages in `said`.
begin() {
	local steps
	steps=$(program Steps)
	mkfifo orders replies
	env --default-signal "$@" "$steps" <orders >replies 2>said 3>&- &
	started=$!
	exec {orders}>orders {replies}<replies
	step hello
}

# step LINE: has Steps.cs take it, and waits until it has.
step() {
	local reply
	echo "$1" >&"$orders"
	read -r -t 60 -u "$replies" reply
	same "$reply" "$1"
}

# ends_with STATUS
ends_with() {
	local status=0
	wait "$started" || status=$?
	same "$status" "$1"
}

# finish [STATUS]
finish() {
	exec {orders}>&-
	ends_with "${1:-0}"
}
