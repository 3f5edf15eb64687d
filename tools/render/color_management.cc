#include "tools/render/color_management.h"

#include <OpenColorIO/OpenColorIO.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

namespace ocio = OCIO_NAMESPACE;

extern "C" const char *const brine_color_configs[]; // a name, and then the text

namespace {

ocio::ConstConfigRcPtr load_config() {
    const char *path = std::getenv("OCIO");
    if (path && *path)
        return ocio::Config::CreateFromFile(path);
    std::istringstream text(brine_color_configs[1]);
    return ocio::Config::CreateFromStream(text);
}

// What the ACES configs and Blender's call the space that Brine renders in.
const char *source_in(const ocio::Config &config) {
    for (const char *name : {"lin_rec709_scene", "lin_rec709", "lin_srgb", "Linear Rec.709",
                             "Utility - Linear - sRGB"})
        if (config.getColorSpace(name))
            return name;
    return ocio::ROLE_SCENE_LINEAR;
}

template <typename Name>
std::string choose(const char *what, const char *wanted, int count, const Name &name_at) {
    std::string names;
    for (int i = 0; i < count; i++) {
        if (strcasecmp(wanted, name_at(i)) == 0)
            return name_at(i);
        names += (i ? ", " : "") + std::string(name_at(i));
    }
    throw ocio::Exception(
        ("there is no " + std::string(what) + " '" + wanted + "' (there are: " + names + ")")
            .c_str());
}

} // namespace

bool render_apply_view(render_view_choice choice, float *pixels, size_t count, brine_error *error) {
    try {
        const ocio::ConstConfigRcPtr config = load_config();
        const std::string display =
            choose("display", choice.display ? choice.display : config->getDefaultDisplay(),
                   config->getNumDisplays(), [&](int i) { return config->getDisplay(i); });
        const std::string view =
            choose("view", choice.view ? choice.view : config->getDefaultView(display.c_str()),
                   config->getNumViews(display.c_str()),
                   [&](int i) { return config->getView(display.c_str(), i); });
        ocio::PackedImageDesc image(pixels, static_cast<long>(count), 1, 4);
        config
            ->getProcessor(source_in(*config), display.c_str(), view.c_str(),
                           ocio::TRANSFORM_DIR_FORWARD)
            ->getDefaultCPUProcessor()
            ->apply(image);
        return true;
    } catch (const std::exception &exception) {
        std::snprintf(error->message, sizeof error->message, "OpenColorIO: %s", exception.what());
        for (char *letter = error->message; *letter; letter++)
            *letter = *letter == '\n' ? ' ' : *letter;
        return false;
    }
}
