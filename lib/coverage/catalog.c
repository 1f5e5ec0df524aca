/* Builds the catalog from an image's metadata and debugging symbols. */
#include "coverage/catalog.h"

#include <mono/metadata/attrdefs.h>
#include <mono/metadata/class.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/row-indexes.h>
#include <mono/metadata/tokentype.h>

#include "agent/messages.h"
#include "base/intern.h"
#include "coverage/metadata_names.h"

/* Compilers give this line number to code that has no source line. */
#define HIDDEN_LINE 0xfeefee

/* The two kinds of IL method header, and the offset of the code size in a fat header. */
#define HEADER_KIND_MASK 3
#define TINY_HEADER 2
#define FAT_HEADER 3
#define FAT_SIZE_AT 4

/*
 * A fake MonoMethod. Mono looks up lines by a MonoMethod, and creating a real one loads its class
 * and the assemblies that the class needs. Loading would run the program's AssemblyResolve
 * handlers, or fail permanently before they are set. But the lookup reads only the token and the
 * class's image, so this struct is enough.
 */
struct fake_method {
	uint16_t flags, implementation_flags;
	uint32_t token;
	MonoClass *klass;
	void *unused[6];
};

/* The working state for listing one assembly. */
struct lister {
	MonoImage *image;
	struct intern text;
	struct out name;
	bool failed;
};

struct statement_collector {
	struct lister *lister; /* NULL if lines are not wanted */
	VEC(struct statement) found;
	bool failed;
};

struct listed_assembly *_Atomic catalog;

/* Mono's callback takes no context. */
static _Thread_local struct statement_collector *collector;

struct il catalog_il(MonoImage *image, uint32_t token)
{
	uint32_t row = mono_metadata_token_index(token);
	uint32_t address = metadata_names_cell(image, MONO_TABLE_METHOD, row, MONO_METHOD_RVA);
	uint32_t flags = metadata_names_cell(image, MONO_TABLE_METHOD, row, MONO_METHOD_IMPLFLAGS);
	const uint8_t *header = address && !(flags & MONO_METHOD_IMPL_ATTR_CODE_TYPE_MASK)
	                                ? (uint8_t *)mono_image_rva_map(image, address)
	                                : NULL;
	struct il il = {0};

	if (header && (*header & HEADER_KIND_MASK) == TINY_HEADER)
		return (struct il){header + 1, *header >> 2};
	if (header && (*header & HEADER_KIND_MASK) == FAT_HEADER) {
		il.start = header + (size_t)(header[1] >> 4) * 4;
		for (int i = 3; i >= 0; i--)
			il.size = il.size << 8 | header[FAT_SIZE_AT + i];
	}
	return il;
}

static const char *intern_copy(struct lister *lister, const char *text)
{
	const char *copy = intern_text(&lister->text, text ? text : "");

	lister->failed |= !copy;
	return copy;
}

static const char *intern_name(struct lister *lister)
{
	const char *copy = intern_copy(lister, out_string(&lister->name));

	lister->failed |= lister->name.errnum != 0;
	lister->name.length = 0;
	return copy;
}

/* Of several lines at one offset, the last line has the code. */
static void on_statement(PROFILER, const MonoProfilerCoverageData *data)
{
	struct statement statement = {
		.offset = data->il_offset, .line = data->line, .column = data->column};
	struct lister *lister = collector->lister;
	size_t count = collector->found.count;

	if (lister) {
		if (!data->file_name || !*data->file_name || (int32_t)data->line <= 0 ||
		    data->line == HIDDEN_LINE)
			return;
		statement.file = intern_copy(lister, data->file_name);
	}
	if (count && collector->found.items[count - 1].offset > statement.offset)
		return;
	if (count && collector->found.items[count - 1].offset == statement.offset)
		collector->found.count--;
	collector->failed |= !vec_push(&collector->found, statement);
}

/* Collects the method's statements. NULL if there are none. */
static struct statements *collect_statements(MonoMethod *method, struct lister *lister)
{
	struct statement_collector own = {.lister = lister};
	struct statements *statements = NULL;

	collector = &own;
	mono_profiler_get_coverage_data(agent.handle, method, on_statement);
	collector = NULL;

	size_t bytes = own.found.count * sizeof(struct statement);
	if (bytes && !own.failed)
		statements = malloc(sizeof(*statements) + bytes);
	if (statements) {
		statements->count = own.found.count;
		memcpy(statements->all, own.found.items, bytes);
	} else if (bytes || own.failed) {
		agent.ring->dropped++;
	}
	free(own.found.items);
	return statements;
}

/* Whether this Mono's MonoMethod has the layout that struct fake_method assumes. */
static bool has_expected_layout(struct fake_method *fake)
{
	MonoMethod *method = (MonoMethod *)fake;
	uint32_t implementation_flags;

	return mono_method_get_class(method) == fake->klass &&
	       mono_method_get_token(method) == fake->token &&
	       !mono_method_get_flags(method, &implementation_flags) && !implementation_flags;
}

/*
 * Returns whether any method has lines. Mono keeps pointers to the fake methods, so they are never
 * freed.
 */
static bool find_lines(struct lister *lister, struct listed_assembly *assembly)
{
	/* Every image begins with the class <Module>, which has no parent. */
	MonoClass *module = mono_class_get(lister->image, MONO_TOKEN_TYPE_DEF | 1);
	struct fake_method *fakes = calloc(assembly->method_count, sizeof(*fakes));
	bool found = false;

	lister->failed |= !fakes;
	for (size_t i = 0; module && fakes && i < assembly->method_count; i++) {
		struct listed_method *method = &assembly->methods[i];

		fakes[i] = (struct fake_method){.token = method->token, .klass = module};
		if (!has_expected_layout(&fakes[i])) {
			messages_print("cannot get the lines of %s from this Mono", assembly->name);
			break;
		}
		if (catalog_il(lister->image, method->token).start)
			method->statements = collect_statements((MonoMethod *)&fakes[i], lister);
		found |= method->statements != NULL;
	}
	return found; /* NOLINT(clang-analyzer-unix.Malloc): see above */
}

/* In an assembly with lines, a method without lines is compiler-generated and does not count. */
static void name_methods(struct lister *lister, struct listed_assembly *assembly, bool has_lines)
{
	MonoImage *image = lister->image;

	for (uint32_t row = 1; row <= assembly->method_count; row++) {
		struct listed_method *method = &assembly->methods[row - 1];

		if (has_lines ? !method->statements : !catalog_il(image, method->token).start)
			continue;
		method->class_row = mono_metadata_typedef_from_method(image, method->token);
		if (!assembly->class_names[method->class_row]) {
			metadata_names_class(image, method->class_row, &lister->name);
			assembly->class_names[method->class_row] = intern_name(lister);
		}
		metadata_names_method(image, row, &lister->name);
		method->name = intern_name(lister);
		metadata_names_parameters(image, method->class_row, row, &lister->name);
		method->parameters = intern_name(lister);
	}
}

static void discard(struct lister *lister, struct listed_assembly *assembly)
{
	for (size_t i = 0; assembly->methods && i < assembly->method_count; i++)
		free(assembly->methods[i].statements);
	free(assembly->methods);
	free(assembly->class_names);
	free(assembly);
	intern_free(&lister->text);
}

static void list(struct lister *lister, struct listed_assembly *assembly)
{
	MonoImage *image = lister->image;
	size_t classes = (size_t)mono_image_get_table_rows(image, MONO_TABLE_TYPEDEF);

	assembly->name = intern_copy(lister, mono_image_get_name(image));
	assembly->guid = intern_copy(lister, mono_image_get_guid(image));
	assembly->file = intern_copy(lister, mono_image_get_filename(image));
	assembly->method_count = (size_t)mono_image_get_table_rows(image, MONO_TABLE_METHOD);
	assembly->methods = calloc(assembly->method_count, sizeof(*assembly->methods));
	assembly->class_names = calloc(classes + 1, sizeof(*assembly->class_names));
	lister->failed |= !assembly->methods || !assembly->class_names;
	if (lister->failed)
		return;
	for (uint32_t row = 1; row <= assembly->method_count; row++)
		assembly->methods[row - 1].token = MONO_TOKEN_METHOD_DEF | row;
	name_methods(lister, assembly, find_lines(lister, assembly));
	out_free(&lister->name);
}

static bool is_same_text(const char *kept, const char *text)
{
	return strcmp(kept, text ? text : "") == 0;
}

/* One build counts as one assembly, however often and from whichever copy it is loaded. */
static bool is_listing_of(const struct listed_assembly *assembly, MonoImage *image)
{
	return is_same_text(assembly->guid, mono_image_get_guid(image)) &&
	       is_same_text(assembly->name, mono_image_get_name(image)) &&
	       assembly->method_count ==
	               (size_t)mono_image_get_table_rows(image, MONO_TABLE_METHOD);
}

static struct listed_assembly *find_assembly(MonoImage *image)
{
	struct listed_assembly *assembly = catalog;

	while (assembly && !is_listing_of(assembly, image))
		assembly = assembly->next;
	return assembly;
}

/* False if another thread has listed the image meanwhile. */
static bool append(struct listed_assembly *assembly, MonoImage *image)
{
	for (struct listed_assembly *_Atomic *link = &catalog;;) {
		struct listed_assembly *found = NULL;

		if (atomic_compare_exchange_strong(link, &found, assembly))
			return true;
		if (is_listing_of(found, image))
			return false;
		link = &found->next;
	}
}

void catalog_add(MonoImage *image)
{
	struct lister lister = {.image = image};
	struct listed_assembly *assembly =
		find_assembly(image) ? NULL : calloc(1, sizeof(*assembly));

	if (!assembly)
		return;
	list(&lister, assembly);
	if (lister.failed)
		agent.ring->dropped++;
	if (lister.failed || !append(assembly, image))
		discard(&lister, assembly);
}

bool catalog_has(MonoImage *image)
{
	return find_assembly(image);
}

struct listed_method *catalog_find(MonoImage *image, uint32_t token)
{
	struct listed_assembly *assembly = find_assembly(image);
	size_t index = (size_t)mono_metadata_token_index(token) - 1;

	if (!assembly || index >= assembly->method_count || !assembly->methods[index].name)
		return NULL;
	return &assembly->methods[index];
}

size_t catalog_statement_at(const struct statements *statements, uint32_t offset)
{
	size_t low = 0, high = statements->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (statements->all[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < statements->count && statements->all[low].offset == offset ? low
	                                                                        : statements->count;
}

/* The details are the columns and, without debugging symbols, the statements themselves. */
void catalog_complete(struct listed_method *listed, MonoMethod *method)
{
	if (listed->compiled)
		return;

	struct statements *counted = collect_statements(method, NULL), *known = NULL;
	if (counted && !atomic_compare_exchange_strong(&listed->statements, &known, counted)) {
		for (size_t i = 0; i < counted->count; i++) {
			size_t index = catalog_statement_at(known, counted->all[i].offset);

			if (index < known->count)
				known->all[index].column = counted->all[i].column;
		}
		free(counted);
	}
	listed->compiled = true;
}
