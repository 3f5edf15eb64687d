/* What the parts of the FBX reader share. Assimp 5.2 is not used for FBX, as it takes every curve
 * for straight lines and drops those of lenses and visibility. */
#pragma once

#include "engine/io/asset/fbx_records.h"
#include "engine/io/asset/rig.h"

typedef struct brine_fbx_link {
    struct brine_fbx_element *element;
    brine_text property; /* of the target; empty for the target as a whole */
} brine_fbx_link;

/* A place in the rig that an element's properties drive. */
typedef struct brine_fbx_use {
    size_t object, value; /* the second, for a morph */
} brine_fbx_use;

/* One of the file's Objects. */
typedef struct brine_fbx_element {
    const brine_fbx_record *record, *defaults;
    BRINE_ARRAY(brine_fbx_link) sources, targets; /* its children, and its parents */
    BRINE_ARRAY(brine_fbx_use) uses;
    brine_rig_mesh *mesh;       /* of a geometry, once it has been read */
    const brine_finish *finish; /* of a material, likewise */
} brine_fbx_element;

typedef struct brine_fbx {
    brine_fbx_document document;
    BRINE_ARRAY(brine_fbx_element) elements; /* the first is the scene's root */
    brine_mesh_file *file;
    brine_rig *rig;
    brine_error *error;
} brine_fbx;

/* By its record's name, like "Deformer", and its subclass, like "Skin", unless that is NULL. */
bool brine_fbx_is(const brine_fbx_element *element, const char *name, const char *subclass);
/* Takes the next such source after `place`, which starts at 0. NULL if there are no more. */
brine_fbx_element *brine_fbx_next(const brine_fbx_element *element, const char *name,
                                  const char *subclass, size_t *place);
brine_path brine_fbx_name(const brine_fbx_element *element);
double brine_fbx_number(const brine_fbx_element *element, const char *property, double otherwise);
/* It stays as it is if there is no such property. */
double *brine_fbx_vector(const brine_fbx_element *element, const char *property, double vector[3]);
bool brine_fbx_add_use(brine_fbx *self, brine_fbx_element *element, brine_fbx_use use);

size_t brine_fbx_morph_count(const brine_fbx_element *geometry);
/* Gives an object a geometry, with its skin and morphs, once all the models are in the rig.
 * `offset` is from the geometry to its model. */
bool brine_fbx_mesh(brine_fbx *self, const brine_fbx_element *model, brine_fbx_element *geometry,
                    size_t object, const brine_affine *offset);
/* Lists them in the shape's finishes. */
bool brine_fbx_materials(brine_fbx *self, const brine_fbx_element *model, brine_shape *shape);

/* The property of a camera that is its BRINE_ZOOM. */
const char *brine_fbx_zoom(const brine_fbx_element *camera);
bool brine_fbx_clips(brine_fbx *self);
