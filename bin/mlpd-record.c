/* mlpd-record: runs a command with the agent in its Mono, and writes the trace. */
#include <stdlib.h>

#include "record/children.h"
#include "record/environment.h"
#include "record/process.h"
#include "record/session.h"

static const struct tool tool = {
	"mlpd-record",
	"Usage: mlpd-record [OPTION]... [--] COMMAND [ARG]...\n"
	"Run a command that starts Mono, and record a trace of it. Modes combine.\n"
	"\n"
	"      --cpu[=HZ]         sample threads as they use CPU (the default; 100 Hz)\n"
	"      --wall[=HZ]        sample all threads; with --cpu, those that wait\n"
	"      --event NAME[/HZ]  sample by cycles, instructions, cache-misses, ...\n"
	"      --calls[=GLOB]     every enter and leave, or those of some methods\n"
	"      --alloc[=MEAN]     every allocation, or one in about MEAN bytes, as 512k\n"
	"      --native[=MEAN]    every malloc and free, or one in about MEAN bytes\n"
	"      --heapshot[=WHEN]  heap snapshots: major, exit, ondemand, 3gc or 500ms\n"
	"      --coverage         how often each statement ran\n"
	"      --lines            source lines in stacks, from the .mdb or .pdb files\n"
	"      --no-inline        keep small methods from vanishing into their callers\n"
	"      --agent OPTIONS    more options of mlpd-agent(7), such as maxframes=64\n"
	"      --paused, --delay TIME  do not record until SIGUSR1, or until TIME\n"
	"      --duration TIME    stop recording after TIME; the program goes on\n"
	"      --rotate STEP      begin a new file after a time or size: 1m, 100MiB\n"
	"      --last TIME        keep only the last TIME; write at SIGUSR1 and the end\n"
	"      --trigger LIMIT    also write it past a limit, as gc-pause-max=50ms\n"
	"      --keep AMOUNT      remove the files past an age or size: 24h, 2GiB\n"
	"      --data-version N   write data version N, from 2 to 17\n"
	"  -o, --output FILE      write to FILE (output.mlpd) or -; -z or .gz compresses\n"
	"  -q, --quiet            no notes and no summary\n"
	"  -h, --help             show this help; --version shows the version\n"
	"SIGUSR1 starts and stops recording, and SIGUSR2 takes a heap snapshot.\n"
	"\n"
	"Examples:\n"
	"  mlpd-record -- mono app.exe && mlpd-stack -o app.html output.mlpd\n"
	"  mlpd-record --alloc=512k --heapshot=exit -o app.mlpd.gz -- ./start.sh\n"
	"  mlpd-record --rotate 1m --keep 24h -o app.%t.mlpd.gz -- mono server.exe\n",
	NULL,
};

int main(int argc, char **argv)
{
	struct record_children children;
	struct record_plan plan;
	struct record_file file;
	struct mlpd_error error;
	struct cli cli;
	int ring_id;

	record_plan_read(&plan, &cli, &tool, argc, argv);
	record_file_open(&file, &cli, &plan);

	struct ring *ring = ring_create(&ring_id, &error);
	if (!ring)
		cli_fail(&cli, "%s", error.message);
	ring->paused = plan.paused;
	record_children_name(&children, &file, ring);
	record_environment_prepare(&cli, &plan, ring_id);
	record_process_start(&cli, &plan, ring, ring_id, file.is_stdout);

	bool whole = record_session_run(&file, ring);
	whole &= record_children_finish(&children, &file);
	free(file.path);
	record_plan_free(&plan);

	int status = record_process_status();
	return status || whole ? status : STATUS_OWN_FAILURE;
}
