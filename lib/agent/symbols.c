/*
 * Mono has no public call for checksums, and Mono 5 none for the lines of a portable PDB. So this
 * file reads both from the copy of the symbols that Mono holds, which may never have been a file.
 */
#include "agent/symbols.h"

#include <endian.h>
#include <mono/metadata/metadata.h>
#include <mono/metadata/row-indexes.h>

#include "agent/thread.h"
#include "base/intern.h"

#define MDB_SOURCE_COUNT_AT 56
#define MDB_SOURCE_TABLE_AT 60
#define MDB_SOURCE_ENTRY_BYTES 8 /* an index, and the offset of the file's record */
#define MDB_GUID_BYTES 16
#define MDB_CHECKSUM_BYTES 16

/* The first members of three private structs, which are the same in Mono 5.14 to 6.12. */
struct method_info {
	MonoMethod *method;
	MonoDebugHandle *handle;
};

struct mdb_file {
	const uint8_t *bytes;
	int size;
};

struct pdb_file {
	MonoImage *image;
};

/* Mono exports this function, but its header includes one that is not installed. */
MonoDebugSourceLocation *mono_debug_symfile_lookup_location(MonoDebugMethodInfo *info,
                                                            uint32_t il_offset);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards `paths` */
static struct intern paths;

static const char *intern_path(const char *path)
{
	pthread_mutex_lock(&lock);

	const char *copy = intern_text(&paths, path);
	pthread_mutex_unlock(&lock);
	return copy;
}

static void put_checksum(const uint8_t *checksum, size_t bytes, const char *path, size_t length)
{
	struct out text = {0};
	bool is_blank = true;

	for (size_t i = 0; i < bytes; i++) {
		out_hex_byte(&text, checksum[i]);
		is_blank &= !checksum[i];
	}
	out_char(&text, ' ');
	out_bytes(&text, path, length);
	if (!is_blank && *out_string(&text))
		thread_annotate(&(struct annotation){.kind = ANNOTATION_SOURCE, .text = text.data});
	out_free(&text);
}

/* ---- .mdb files ---- */

/* A lookup also gives the offset at which the point begins, so the points are found backwards. */
static bool list_mdb_points(MonoDebugMethodInfo *info, struct sequence_points *points)
{
	MonoDebugSourceLocation *found;
	bool ok = true;

	for (uint32_t end = INT32_MAX;
	     ok && end && (found = mono_debug_symfile_lookup_location(info, end - 1));) {
		struct sequence_point point = {
			.il_offset = MIN(found->il_offset, end - 1),
			.line = found->row,
			.path = intern_path(found->source_file ? found->source_file : "")};

		mono_debug_free_source_location(found);
		end = point.il_offset;
		ok = point.path && (!*point.path || vec_push(&points->all, point));
	}
	for (size_t low = 0, high = points->all.count; low + 1 < high; low++, high--) {
		struct sequence_point later = points->all.items[low];

		points->all.items[low] = points->all.items[high - 1];
		points->all.items[high - 1] = later;
	}
	return ok;
}

/* 0 past the end of the file. */
static size_t mdb_word(const struct mdb_file *file, size_t at)
{
	uint32_t word = 0;

	if (at + sizeof(word) <= (size_t)file->size)
		memcpy(&word, file->bytes + at, sizeof(word));
	return le32toh(word);
}

/* A file's record has the length of its path in one or two bytes of LEB128, the path and a GUID. */
static void put_mdb_checksums(const struct mdb_file *file)
{
	size_t size = (size_t)file->size, entry = mdb_word(file, MDB_SOURCE_TABLE_AT);

	for (size_t left = mdb_word(file, MDB_SOURCE_COUNT_AT); left && entry < size;
	     left--, entry += MDB_SOURCE_ENTRY_BYTES) {
		size_t record = mdb_word(file, entry + sizeof(uint32_t));
		size_t start = mdb_word(file, record), path = record + (start & 0x80 ? 2 : 1);
		size_t length = (start & 0x7f) | (start & 0x80 ? (start >> 8 & 0xff) << 7 : 0);
		size_t checksum = path + length + MDB_GUID_BYTES;

		if (record && checksum + MDB_CHECKSUM_BYTES <= size)
			put_checksum(file->bytes + checksum, MDB_CHECKSUM_BYTES,
			             (const char *)file->bytes + path, length);
	}
}

/* ---- Portable PDBs, as the specification "Portable PDB v1.0" has them ---- */

struct blob {
	const char *next, *end;
};

static struct blob blob_at(MonoImage *pdb, uint32_t index)
{
	struct blob blob;
	uint32_t size =
		mono_metadata_decode_blob_size(mono_metadata_blob_heap(pdb, index), &blob.next);

	blob.end = blob.next + size;
	return blob;
}

/* Rows count from 1. A row that does not exist has the empty blob 0 in every column. */
static uint32_t pdb_cell(MonoImage *pdb, int table, uint32_t row, unsigned column)
{
	if (!row || row > (uint32_t)mono_image_get_table_rows(pdb, table))
		return 0;
	return mono_metadata_decode_row_col(mono_image_get_table_info(pdb, table), (int)row - 1,
	                                    column);
}

static uint32_t next_unsigned(struct blob *blob)
{
	return blob->next < blob->end ? mono_metadata_decode_value(blob->next, &blob->next) : 0;
}

static int32_t next_signed(struct blob *blob)
{
	return blob->next < blob->end ? mono_metadata_decode_signed_value(blob->next, &blob->next)
	                              : 0;
}

/* A document's name is a separator, and the blobs of the parts that it separates. */
static const char *document_path(MonoImage *pdb, uint32_t document)
{
	struct blob name =
		blob_at(pdb, pdb_cell(pdb, MONO_TABLE_DOCUMENT, document, MONO_DOCUMENT_NAME));
	const char *separator = name.next++;
	struct out path = {0};

	while (name.next < name.end) {
		bool is_first = name.next == separator + 1;
		struct blob part = blob_at(pdb, next_unsigned(&name));

		out_bytes(&path, separator, !is_first && *separator ? 1 : 0);
		out_bytes(&path, part.next, (size_t)(part.end - part.next));
	}

	const char *copy = intern_path(out_string(&path));
	out_free(&path);
	return copy;
}

/* Reads the lines and columns of a point. False for a hidden point, which has no line. */
static bool read_pdb_line(struct blob *blob, uint32_t *line)
{
	uint32_t lines = next_unsigned(blob), columns = next_unsigned(blob);

	if (!lines && !columns)
		return false;
	*line += *line ? (uint32_t)next_signed(blob) : next_unsigned(blob);
	next_unsigned(blob); /* the first column */
	return true;
}

static bool list_pdb_points(MonoImage *pdb, uint32_t row, struct sequence_points *points)
{
	uint32_t document = pdb_cell(pdb, MONO_TABLE_METHODBODY, row, MONO_METHODBODY_DOCUMENT);
	struct blob blob =
		blob_at(pdb, pdb_cell(pdb, MONO_TABLE_METHODBODY, row, MONO_METHODBODY_SEQ_POINTS));

	if (blob.next == blob.end)
		return true;
	next_unsigned(&blob); /* the signature of the locals */

	struct sequence_point point = {
		.path = document_path(pdb, document ? document : next_unsigned(&blob))};
	for (bool is_first = true; point.path && blob.next < blob.end; is_first = false) {
		uint32_t distance = next_unsigned(&blob);

		point.il_offset += distance;
		if (!distance && !is_first)
			point.path = document_path(pdb, next_unsigned(&blob));
		else if (read_pdb_line(&blob, &point.line) && !vec_push(&points->all, point))
			return false;
	}
	return point.path;
}

static void put_pdb_checksums(MonoImage *pdb)
{
	uint32_t count = (uint32_t)mono_image_get_table_rows(pdb, MONO_TABLE_DOCUMENT);

	for (uint32_t row = 1; row <= count; row++) {
		struct blob hash =
			blob_at(pdb, pdb_cell(pdb, MONO_TABLE_DOCUMENT, row, MONO_DOCUMENT_HASH));
		const char *path = document_path(pdb, row);

		if (path)
			put_checksum((const uint8_t *)hash.next, (size_t)(hash.end - hash.next),
			             path, strlen(path));
	}
}

/* ---- Either kind ---- */

static const MonoDebugHandle *handle_of(const MonoDebugMethodInfo *info)
{
	return ((const struct method_info *)info)->handle;
}

static MonoImage *pdb_of(const MonoDebugMethodInfo *info)
{
	const struct pdb_file *file = (const struct pdb_file *)handle_of(info)->ppdb;

	return file ? file->image : NULL;
}

MonoDebugMethodInfo *symbols_find(MonoMethod *method)
{
	MonoDebugMethodInfo *info = mono_debug_lookup_method(method);

	return info && ((const struct method_info *)info)->method == method ? info : NULL;
}

bool symbols_list_points(MonoDebugMethodInfo *info, struct sequence_points *points)
{
	uint32_t token = mono_method_get_token(((const struct method_info *)info)->method);

	return pdb_of(info)
	               ? list_pdb_points(pdb_of(info), mono_metadata_token_index(token), points)
	               : list_mdb_points(info, points);
}

void symbols_put_checksums(MonoDebugMethodInfo *info)
{
	if (pdb_of(info))
		put_pdb_checksums(pdb_of(info));
	else
		put_mdb_checksums((const struct mdb_file *)handle_of(info)->symfile);
}
