/* A glTF 2 file's document, and the arrays of numbers that it describes. A buffer is opened only
 * when an accessor needs it, and the files of images never are. */
#pragma once

#include "engine/io/file.h"
#include "engine/io/mesh/readers.h"
#include "engine/io/scalars.h"

#include <jansson.h>

typedef struct brine_gltf {
    brine_mesh_file *file;
    json_t *root;
    brine_text binary;           /* a .glb's own buffer */
    brine_text *buffers, *views; /* by their numbers; those not yet read start at NULL */
    brine_arena arena;
    BRINE_ARRAY(void *) blocks; /* to be freed with it */
    brine_error *error;
} brine_gltf;

/* Fills in the rest of a brine_gltf that has its file and its error. Release it in any case. */
bool brine_gltf_open(brine_gltf *self, brine_text content);
void brine_gltf_release(brine_gltf *self);
/* Takes over memory from malloc, which is freed at once if that fails. */
bool brine_gltf_keep(brine_gltf *self, void *block);

/* The object that `number` picks from one of the root's lists, such as "meshes". */
json_t *brine_gltf_item(const brine_gltf *self, const char *list, const json_t *number);

static inline size_t brine_gltf_count(const brine_gltf *self, const char *list) {
    return json_array_size(json_object_get(self->root, list));
}

/* They stay as they are if the object has no such array. */
bool brine_gltf_numbers(const json_t *object, const char *name, double *numbers, size_t count,
                        brine_error *error);

static inline json_t *brine_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* A buffer view's bytes, unpacked. */
bool brine_gltf_view(brine_gltf *self, const json_t *number, brine_text *bytes);

/* Gives either the bytes of an image, or the path of its file from the document's folder. */
bool brine_gltf_image(brine_gltf *self, const json_t *image, brine_text *bytes, brine_path *path);

typedef struct brine_accessor {
    const char *data; /* NULL for one that the file does not have */
    size_t count, components, stride;
    const brine_scalar *type;
    double whole; /* the stored value that stands for 1; 0 if values are not normalised */
} brine_accessor;

/* Its size and type, without its data. It must have at least so many components, and is a matrix
 * only if that is 16. */
bool brine_gltf_describe(const brine_gltf *self, const json_t *number, size_t components,
                         brine_accessor *accessor);
/* The same with its data. If `number` is NULL, the accessor is empty. */
bool brine_gltf_accessor(brine_gltf *self, const json_t *number, size_t components,
                         brine_accessor *accessor);

/* Returns `values`, with the element's components; or NULL if the accessor is empty. */
const double *brine_accessor_read(const brine_accessor *accessor, size_t element, double *values);
