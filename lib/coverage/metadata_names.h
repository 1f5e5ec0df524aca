/*
 * Formats the names of classes and methods from an image's metadata tables, in Mono's style. Mono's
 * own functions would load the classes first, and with them other assemblies, which the program can
 * observe.
 */
#ifndef COVERAGE_METADATA_NAMES_H
#define COVERAGE_METADATA_NAMES_H

#include <mono/metadata/image.h>

#include "base/out.h"

/*
 * Rows count from 1, as in tokens. The three results look like "Game.Pool<T>", "Take<U>" and
 * "int,T[]".
 */
void metadata_names_class(MonoImage *image, uint32_t class_row, struct out *out);
void metadata_names_method(MonoImage *image, uint32_t method_row, struct out *out);
void metadata_names_parameters(MonoImage *image, uint32_t class_row, uint32_t method_row,
                               struct out *out);

/* One cell of a table, or 0 if there is no such row. */
uint32_t metadata_names_cell(MonoImage *image, int table, uint32_t row, unsigned column);

#endif
