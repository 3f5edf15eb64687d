/* The looks of a mesh's faces: its file's materials, with their libraries and pictures read. */
#include "engine/host/looks.h"

#include "engine/base/c_locale.h"
#include "engine/base/srgb.h"
#include "engine/geometry/geometry.h"
#include "engine/graph/context.h"
#include "engine/io/file.h"
#include "engine/io/mesh/mtl.h"
#include "engine/io/picture.h"
#include "engine/io/watch.h"

#include <unistd.h>

struct brine_looks {
    uint32_t *by_face; /* places in the list; NULL if all have the first */
    BRINE_ARRAY(brine_look) list;
    BRINE_ARRAY(brine_color_map) textures;
};

typedef struct reading {
    brine_context *context;
    bool opens_pictures;
    brine_looks *looks;
    brine_map look_places, texture_places, library_places;
    BRINE_ARRAY(brine_mtl) libraries;
    brine_error *error;
} reading;

static void warn(const reading *job, const char *file, brine_error *fault) {
    brine_error_prepend(fault, "%s is drawn without a part of its materials: ", file);
    if (job->opens_pictures)
        brine_log(job->context, BRINE_LOG_WARNING, fault->message);
}

/* Exporters write their own machine's paths, so a file that is not there is looked for by its name,
 * beside the one that refers to it. */
static brine_path locate(const reading *job, const char *mesh_file, const char *referrer,
                         const char *spelling) {
    brine_path written = brine_path_of("%s", spelling), folder = brine_folder_of(referrer);
    for (char *slash = written.text; (slash = strchr(slash, '\\'));)
        *slash = '/';
    const char *name = strrchr(written.text, '/');
    brine_path path = brine_path_of("%s%s", *written.text == '/' ? "" : folder.text, written.text),
               beside = brine_path_of("%s%s", folder.text, name ? name + 1 : written.text);
    if (access(beside.text, F_OK) == 0 && (*written.text == '/' || access(path.text, F_OK) != 0))
        path = beside;
    brine_watch_note_referred(job->context->watch, path.text, mesh_file);
    return path;
}

/* ---- Textures ---- */

/* It takes the pixels over. */
static bool add_texture(reading *job, brine_picture picture) {
    size_t count = picture.width * picture.height;
    uint16_t *texels = calloc(count, 3 * sizeof *texels), linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        linear[level] = (uint16_t)(UINT16_MAX * brine_from_srgb((float)level / UINT8_MAX) + 0.5F);
    for (size_t i = 0; texels && i < 3 * count; i++) {
        double value = brine_clamp(picture.pixels[i / 3 * 4 + i % 3], 0, 1);
        texels[i] = picture.is_linear ? (uint16_t)(UINT16_MAX * value + 0.5)
                                      : linear[(int)(UINT8_MAX * value + 0.5)];
    }
    free(picture.pixels);
    if (texels &&
        BRINE_PUSH(job->looks->textures, (brine_color_map){texels, picture.width, picture.height}))
        return true;
    free(texels);
    return brine_fail_memory(job->error);
}

/* One that cannot be read is left out, as a collider's often is from a farm. */
static bool find_texture(reading *job, const char *mesh_file, const brine_finish *finish,
                         brine_color_map *texture) {
    brine_path path = finish->picture.start
                          ? brine_path_of("%p", (const void *)finish->picture.start)
                          : locate(job, mesh_file, finish->set->file, finish->picture_path);
    brine_key key = brine_key_add_text((brine_key){{0}}, path.text);
    size_t place = SIZE_MAX;
    if (job->opens_pictures && !brine_map_find(&job->texture_places, key, &place)) {
        brine_picture picture;
        brine_error fault;
        if (finish->picture.start
                ? brine_picture_decode(finish->picture, &picture, &fault)
                : brine_picture_read(path.text, (brine_exr_choice){NULL}, &picture, &fault)) {
            place = job->looks->textures.count;
            if (!add_texture(job, picture))
                return false;
        } else {
            warn(job, mesh_file, &fault);
        }
        if (!brine_map_put(&job->texture_places, key, place))
            return brine_fail_memory(job->error);
    }
    if (place < job->looks->textures.count)
        *texture = job->looks->textures.items[place];
    return true;
}

/* ---- Looks ---- */

/* Leaves `found` alone if the library is missing, or lacks the name. */
static bool look_up(reading *job, const brine_finish *finish, const brine_finish **found) {
    const char *file = finish->set->file;
    brine_path path = locate(job, file, file, finish->library);
    brine_key key = brine_key_add_text((brine_key){{0}}, path.text);
    size_t place = job->libraries.count;
    brine_error fault;
    if (!brine_map_find(&job->library_places, key, &place)) {
        if (!BRINE_PUSH(job->libraries, (brine_mtl){0}) ||
            !brine_map_put(&job->library_places, key, place))
            return brine_fail_memory(job->error);
        if (!brine_mtl_read(&job->libraries.items[place], path.text, &fault))
            warn(job, file, &fault);
    }
    const brine_finish *entry = brine_mtl_find(&job->libraries.items[place], finish->name);
    *found = entry ? entry : *found;
    return true;
}

static bool add_look(reading *job, const brine_finish *named, bool has_uvs) {
    static const brine_finish none = {.color = {NAN, NAN, NAN}, .roughness = NAN};
    const brine_finish *finish = named ? named : &none;
    if (finish->library && !look_up(job, named, &finish))
        return false;
    brine_look look = {.roughness =
                           isnan(finish->roughness) ? NAN : brine_clamp(finish->roughness, 0, 1)};
    if (named && has_uvs && (finish->picture.start || finish->picture_path) &&
        !find_texture(job, named->set->file, finish, &look.texture))
        return false;
    memcpy(look.uv_to_texture, finish->uv_to_picture, sizeof look.uv_to_texture);
    bool is_given = isfinite(finish->color[0] + finish->color[1] + finish->color[2]);
    for (int c = 0; c < 3; c++)
        look.color[c] = look.texture.texels && !(is_given && finish->tints_picture) ? 1
                        : is_given ? brine_clamp(finish->color[c], 0, 1)
                                   : NAN;
    return BRINE_PUSH(job->looks->list, look) || brine_fail_memory(job->error);
}

static bool read_faces(reading *job, const brine_elements *faces) {
    if (!faces->finishes)
        return add_look(job, NULL, false);
    if (!(job->looks->by_face = calloc(faces->count + 1, sizeof(uint32_t))))
        return brine_fail_memory(job->error);
    for (size_t face = 0, place = 0; face < faces->count; face++) {
        const brine_finish *finish = faces->finishes[face];
        if (face == 0 || finish != faces->finishes[face - 1]) {
            const uintptr_t identity[] = {(uintptr_t)finish};
            place = job->looks->list.count;
            if (!brine_map_find(&job->look_places, BRINE_KEY_OF(identity), &place) &&
                !(add_look(job, finish, faces->uvs) &&
                  (brine_map_put(&job->look_places, BRINE_KEY_OF(identity), place) ||
                   brine_fail_memory(job->error))))
                return false;
        }
        job->looks->by_face[face] = (uint32_t)place;
    }
    return true;
}

static bool read_one_texture(reading *job, const char *path) {
    brine_picture picture;
    brine_watch_note(job->context->watch, path);
    return brine_picture_read(path, (brine_exr_choice){NULL}, &picture, job->error) &&
           add_texture(job, picture) &&
           (BRINE_PUSH(job->looks->list,
                       (brine_look){{1, 1, 1}, NAN, *job->looks->textures.items, {{1}, {0, 1}}}) ||
            brine_fail_memory(job->error));
}

static brine_looks *read_looks(reading job, const brine_geometry *mesh, const char *texture) {
    BRINE_USE_LOCALE(brine_c_locale());
    bool ok = ((job.looks = calloc(1, sizeof *job.looks)) || brine_fail_memory(job.error)) &&
              (texture ? read_one_texture(&job, texture) : read_faces(&job, &mesh->elements));
    for (size_t i = 0; i < job.libraries.count; i++)
        brine_mtl_release(&job.libraries.items[i]);
    free(job.libraries.items);
    brine_map_release(&job.look_places);
    brine_map_release(&job.texture_places);
    brine_map_release(&job.library_places);
    if (!ok)
        brine_looks_destroy(job.looks);
    return ok ? job.looks : NULL;
}

brine_looks *brine_looks_read(brine_context *context, const brine_geometry *mesh,
                              const char *texture, brine_error *error) {
    return read_looks((reading){context, true, .error = error}, mesh, texture);
}

void brine_looks_note_files(brine_context *context, const brine_geometry *mesh) {
    brine_looks_destroy(read_looks((reading){context}, mesh, NULL));
}

const brine_look *brine_looks_at(const brine_looks *looks, size_t face) {
    return &looks->list.items[looks->by_face ? looks->by_face[face] : 0];
}

void brine_looks_destroy(brine_looks *looks) {
    if (!looks)
        return;
    for (size_t i = 0; i < looks->textures.count; i++)
        free((void *)looks->textures.items[i].texels);
    free(looks->textures.items);
    free(looks->list.items);
    free(looks->by_face);
    free(looks);
}
