/* Takes a share in each block, and gives it up as soon as the block is written. */
#include "record/block_writer.h"

#include "base/error.h"
#include "base/pool.h"
#include "ring/fd_output.h"

void block_release(struct block *block)
{
	if (--block->owners == 0)
		free(block);
}

static void *run(void *context)
{
	struct block_writer *writer = context;
	struct fd_output file;

	writer->result = fd_output_open(&file, writer->fd, writer->gzip, &writer->error);
	vec_each(block, &writer->blocks) {
		struct drain_buffer buffer = {0};

		while (!writer->result &&
		       drain_buffer_next(&buffer, (*block)->bytes, (*block)->length))
			file.output.put_buffer(&file.output, buffer);
		block_release(*block);
	}
	if (!writer->result)
		writer->result = file.output.end_round(
			&file.output, (struct drain_round){.is_complete = true}, &writer->error);
	fd_output_free(&file);
	writer->is_done = true;
	return NULL;
}

int block_writer_start(struct block_writer *writer, struct block *first, int fd, bool gzip,
                       struct mlpd_error *error)
{
	*writer = (struct block_writer){.fd = fd, .gzip = gzip};
	for (struct block *block = first; block; block = block->next) {
		if (!vec_push(&writer->blocks, block)) {
			free(writer->blocks.items);
			return error_memory(error);
		}
	}
	vec_each(block, &writer->blocks)
		(*block)->owners++;
	writer->has_thread = pool_start_thread(&writer->thread, run, writer);
	if (!writer->has_thread)
		run(writer);
	return 0;
}

int block_writer_wait(struct block_writer *writer, struct mlpd_error *error)
{
	if (writer->has_thread)
		pthread_join(writer->thread, NULL);
	free(writer->blocks.items);
	*error = writer->error;
	return writer->result;
}
