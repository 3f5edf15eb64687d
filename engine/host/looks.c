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

#include <dirent.h>
#include <strings.h>
#include <unistd.h>

#define UNKNOWN_PICTURE 0.4 /* the grey that stands in for one */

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

/* Takes the file in a folder that has this name in any case, as it would be on Windows. */
static bool find_in(brine_path folder, const char *name, brine_path *path) {
    DIR *listing = opendir(folder.text);
    bool is_found = false;
    for (const struct dirent *entry = NULL; listing && !is_found && (entry = readdir(listing));)
        if ((is_found = strcasecmp(entry->d_name, name) == 0))
            *path = brine_path_of("%s%s", folder.text, entry->d_name);
    if (listing)
        closedir(listing);
    return is_found;
}

/* Exporters write their own machine's paths, so a file that is not there is looked for by its name,
 * beside the one that refers to it. */
static brine_path locate(const reading *job, const char *mesh_file, const char *referrer,
                         brine_text spelling) {
    int quotes =
        brine_text_length(spelling) > 1 && *spelling.start == '"' && spelling.end[-1] == '"';
    brine_path written = brine_path_of("%.*s", brine_text_length(spelling) - 2 * quotes,
                                       spelling.start + quotes),
               folder = brine_folder_of(referrer);
    for (char *at = written.text; (at = strchr(at, '\\'));)
        *at = '/';
    const char *slash = strrchr(written.text, '/'), *name = slash ? slash + 1 : written.text;
    bool is_whole = *written.text == '/' || strstr(written.text, ":/");
    brine_path path = brine_path_of("%s%s", is_whole ? "" : folder.text, written.text);
    if (access(path.text, F_OK) != 0 && !find_in(brine_folder_of(path.text), name, &path))
        find_in(folder, name, &path);
    brine_watch_note_referred(job->context->watch, path.text, mesh_file);
    return path;
}

/* ---- Textures ---- */

/* It takes the pixels over. */
static bool add_texture(reading *job, brine_picture picture) {
    size_t count = picture.width * picture.height;
    uint16_t *texels = calloc(count, 3 * sizeof *texels), linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        linear[level] = (uint16_t)lrintf(UINT16_MAX * brine_from_srgb((float)level / UINT8_MAX));
    for (size_t i = 0; texels && i < 3 * count; i++) {
        double value = brine_clamp(picture.pixels[i / 3 * 4 + i % 3], 0, 1);
        texels[i] = picture.is_linear ? (uint16_t)lrint(UINT16_MAX * value)
                                      : linear[lrint(UINT8_MAX * value)];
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
    brine_path path =
        finish->picture.start
            ? brine_path_of("%p", (const void *)finish->picture.start)
            : locate(job, mesh_file, finish->set->file, brine_text_of(finish->picture_path));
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

/* Each is opened once. One that cannot be read is warned of, and has no set. */
static const brine_mtl *open_library(reading *job, const char *file, brine_text name) {
    brine_key key = brine_key_add(brine_key_add_text((brine_key){{0}}, file), name.start,
                                  (size_t)(name.end - name.start));
    size_t place = job->libraries.count;
    brine_error fault;
    if (brine_map_find(&job->library_places, key, &place))
        return &job->libraries.items[place];
    if (!BRINE_PUSH(job->libraries, (brine_mtl){0}) ||
        !brine_map_put(&job->library_places, key, place))
        return NULL;
    if (!brine_mtl_read(&job->libraries.items[place], locate(job, file, file, name).text, &fault))
        warn(job, file, &fault);
    return &job->libraries.items[place];
}

/* Names are parted by spaces, but many exporters write names that have them. So each ends at its
 * ".mtl". Leaves `found` alone if no library has the material. */
static bool look_up(reading *job, const brine_finish *finish, const brine_finish **found) {
    bool are_all_read = true;
    for (const char *start = finish->library, *end = NULL; *start; start = end) {
        end = strcasestr(start, ".mtl");
        end = end ? end + strlen(".mtl") + (end[strlen(".mtl")] == '"') : start + strlen(start);
        const brine_mtl *library =
            open_library(job, finish->set->file, brine_text_trim((brine_text){start, end}));
        if (!library)
            return brine_fail_memory(job->error);
        const brine_finish *entry = brine_mtl_find(library, finish->name);
        if (entry)
            return (*found = entry);
        are_all_read &= library->set != NULL;
    }
    brine_error fault;
    brine_fail(&fault, "no library has '%s'", finish->name);
    if (are_all_read)
        warn(job, finish->set->file, &fault);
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
    memcpy(look.wrapping, finish->wrapping, sizeof look.wrapping);
    double shade = finish->tints_picture && !look.texture.texels ? UNKNOWN_PICTURE : 1;
    bool is_given = isfinite(finish->color[0] + finish->color[1] + finish->color[2]);
    for (int c = 0; c < 3; c++)
        look.color[c] = look.texture.texels && !(is_given && finish->tints_picture) ? 1
                        : is_given ? shade * brine_clamp(finish->color[c], 0, 1)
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
