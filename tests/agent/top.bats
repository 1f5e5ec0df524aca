#!/usr/bin/env bats
# mlpd-top on a real Mono, in a real terminal.
# shellcheck disable=SC2154 # `run` sets the output
load agent

terminal() {
	LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$socket" "$@" 3>&-
}

# launch COMMAND: in a terminal of 80 by 24, whose settings are saved before and after.
launch() {
	rm -f status
	socket=$(mktemp -u "$BATS_TEST_TMPDIR/tmux.XXX")
	terminal new-session -d -x 80 -y 24 \
		"bash -c 'trap : INT; stty -g >before; $1; ended=\$?; stty -g >after; echo \$ended >status; sleep 600'"
}

# await TEXT: on the screen, which is then in the file `screen`.
await() {
	local try
	for ((try = 0; try < 600; try++)); do
		terminal capture-pane -p >screen
		! grep -Eq -- "$1" screen || return 0
		sleep 0.05
	done
	same "$(<screen)" "$1"
}

# ends_with STATUS: and leaves the terminal as it was.
ends_with() {
	timeout 30 sh -c 'until [ -s status ]; do sleep 0.05; done'
	same "$(<status)" "$1"
	same "$(<after)" "$(<before)"
	timeout 30 sh -c "until tmux -S '$socket' display -p '#{alternate_on}#{cursor_flag}' | grep -qx 01; do sleep 0.05; done"
}

teardown() {
	[[ -z ${socket-} ]] || terminal kill-server
}

@test "keys pause, sort, choose a thread and show callers, and the screen follows a resize" {
	launch "mlpd-top --interval 200ms -- $MONO $(program Ledger) 60000"
	await '^Process [0-9]+ at ([2-9]|[1-9][0-9])\.'
	terminal send-keys p
	await '\(paused\)$'
	holds "$(grep -A1 '\*Self' screen)" '%  Ledger.Post()'
	grep -Eq '^Heap: [0-9.]+ MiB  Throws: [1-9][0-9]*  Pauses: [1-9]' screen
	grep -Eq '^ +[0-9]+ +[0-9.]+ +[0-9.]+  request$' screen
	same "$(tail -1 screen | cut -c1-6)" 'q quit'
	cp screen paused

	terminal send-keys Enter
	await 'Caller of Ledger.Post\(\)'
	holds "$(grep -A1 'Caller of' screen)" 'Ledger.Serve (async)'
	terminal send-keys Left s
	await 'Self  \*Total  Method$'
	terminal send-keys t
	await 'Method, on the chosen thread'
	terminal send-keys Escape
	await 'Total  Method$'
	terminal send-keys s
	await '\*Self'
	same "$(<screen)" "$(<paused)"
	terminal send-keys Down Enter
	await 'Caller of '
	holds "$(grep -A2 '\*Self' paused | tail -1)" "$(sed -n 's/.*Caller of //p' screen | cut -c1-40)"

	terminal send-keys Left
	terminal resize-window -x 30 -y 6
	await '^q quit  s sort  p pause  t thr$'
	same "$(wc -l <screen) $(tail -1 screen | cut -c1-6)" '6 q quit'
	terminal resize-window -x 120 -y 50
	await 'Esc back$'
	same "$(wc -l <screen) $(tail -1 screen | cut -c1-6)" '50 q quit'

	terminal send-keys q
	ends_with 0
	run -1 kill -0 "$(sed -n 's/^Process \([0-9]*\) .*/\1/p' paused)"
}

@test "when the program ends, its last tables, its output and its status remain" {
	launch "mlpd-top -- $MONO $(program Ledger) 700 kill"
	ends_with 137
	await '^[0-9]+ [0-9]+ [0-9]+ [0-9]+$'
	holds "$(<screen)" 'Ledger.Post()'
	terminal kill-server
	launch 'mlpd-top -- ./missing'
	ends_with 127
	await 'cannot run'
}

@test "Ctrl-C and SIGTERM restore the terminal, and a recorded file's program goes on" {
	local recorder
	mlpd-record -q -o t "$MONO" "$(program Ledger)" 60000 3>&- &
	recorder=$!
	until [[ -s t ]]; do sleep 0.05; done
	launch 'mlpd-top t'
	await 'Ledger.Post'
	terminal send-keys C-c
	ends_with 0
	terminal kill-server
	launch 'sh -c "echo \$\$ >pid; exec mlpd-top t"'
	await 'Ledger.Post'
	kill "$(<pid)"
	ends_with 0

	run -0 mlpd-top -n 2 --interval 300ms t
	same "$(grep -c '^Process' <<<"$output")" 2
	kill "$recorder"
	wait "$recorder" || same $? 143
}
