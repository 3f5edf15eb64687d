// OpenEXR's C interface knows only halves, and only RGBA.
#include "engine/bridge/picture.h"

#include "engine/base/text.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <vector>

namespace {

// ---- Layers ----

bool is_any(const std::string &text, std::initializer_list<const char *> words) {
    return std::any_of(words.begin(), words.end(), [&](const char *word) {
        return brine_text_is(brine_text_of(text.c_str()), word);
    });
}

// "a.b.c" is "a.b" and "c".
std::pair<std::string, std::string> split_at_last_dot(const std::string &name) {
    const size_t dot = name.rfind('.');
    if (dot == std::string::npos)
        return {"", name};
    return {name.substr(0, dot), name.substr(dot + 1)};
}

// The channels of one part whose names differ only after their last dot.
struct Layer {
    int part;
    std::string prefix; // empty for the part's own R, G and B
    std::string name;   // the prefix, or else the part's name
    std::vector<std::string> channels;
    bool is_one_channel = false; // that was asked for by name, and so is a grey even if it is red

    // Empty if no channel ends in any of these.
    std::string find(std::initializer_list<const char *> endings) const {
        for (const char *ending : endings)
            for (const std::string &channel : channels)
                if (is_any(split_at_last_dot(channel).second, {ending}))
                    return channel;
        return "";
    }

    bool has_colors() const {
        return !find({"R", "G", "B", "red", "green", "blue"}).empty();
    }

    bool is_picture() const {
        return has_colors() || (!find({"Y"}).empty() && find({"X"}).empty());
    }
};

std::vector<Layer> list_layers(const Imf::MultiPartInputFile &file) {
    std::vector<Layer> layers;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        std::map<std::string, std::vector<std::string>> by_prefix;
        for (auto channel = header.channels().begin(); channel != header.channels().end();
             ++channel)
            by_prefix[split_at_last_dot(channel.name()).first].emplace_back(channel.name());
        for (const auto &[prefix, channels] : by_prefix)
            layers.push_back({part, prefix,
                              prefix.empty() && header.hasName() ? header.name() : prefix,
                              channels});
    }
    return layers;
}

[[noreturn]] void fail_listing(const std::string &cause, const std::vector<Layer> &layers) {
    std::string names;
    for (const Layer &layer : layers)
        for (const std::string &name :
             layer.name.empty() ? layer.channels : std::vector{layer.name})
            names += (names.empty() ? "" : ", ") + name;
    throw std::runtime_error(cause + "; its layers and channels are " + names);
}

// How surely a layer is the file's main picture, as Blender, Nuke and renderers name theirs.
int rank_of(const Layer &layer) {
    if (!layer.is_picture())
        return 0;
    if (layer.prefix.empty() && layer.part == 0)
        return 4;
    if (is_any(split_at_last_dot(layer.name).second, {"Combined", "rgba", "rgb", "beauty", "C"}))
        return 3;
    return layer.prefix.empty() ? 2 : 1;
}

Layer main_layer(const std::vector<Layer> &layers) {
    const auto best = std::max_element(layers.begin(), layers.end(),
                                       [](auto &a, auto &b) { return rank_of(a) < rank_of(b); });
    const auto is_as_good = [&](const Layer &layer) { return rank_of(layer) == rank_of(*best); };
    if (std::count_if(layers.begin(), layers.end(), is_as_good) != 1)
        fail_listing("it has no one main picture (b.image takes a 'layer')", layers);
    return *best;
}

// A name may leave out its start, as "Normal" does of "ViewLayer.Normal".
Layer named_layer(const Imf::MultiPartInputFile &file, const std::vector<Layer> &layers,
                  const std::string &name) {
    std::vector<Layer> whole, partial;
    for (const Layer &layer : layers) {
        const Imf::Header &header = file.header(layer.part);
        const std::string part = header.hasName() ? header.name() : "", in_part = part + ".";
        if (layer.name == name || in_part + layer.prefix == name)
            whole.push_back(layer);
        else if (split_at_last_dot(layer.name).second == name || part == name)
            partial.push_back(layer);
        for (const std::string &channel : layer.channels)
            if (channel == name || in_part + channel == name)
                whole.push_back({layer.part, layer.prefix, name, {channel}, true});
    }
    const std::vector<Layer> &matches = whole.empty() ? partial : whole;
    if (matches.size() != 1)
        fail_listing((matches.empty() ? "it has no layer '" : "it has several layers '") + name +
                         "'",
                     layers);
    return matches[0];
}

// The channels that become red, green, blue and alpha; empty where there is none. Vectors stand in
// for colours, and anything else is a grey.
std::array<std::string, 4> assign_channels(const Layer &layer) {
    const std::string alpha = layer.find({"A", "alpha"});
    if (layer.has_colors() && !layer.is_one_channel)
        return {layer.find({"R", "red"}), layer.find({"G", "green"}), layer.find({"B", "blue"}),
                alpha};
    if (!layer.find({"X"}).empty() && !layer.find({"Y"}).empty())
        return {layer.find({"X"}), layer.find({"Y"}), layer.find({"Z"}), alpha};
    if (!layer.find({"U"}).empty() && !layer.find({"V"}).empty())
        return {layer.find({"U"}), layer.find({"V"}), layer.find({"W"}), alpha};
    const std::string grey = layer.find({"Y"}).empty() ? layer.channels[0] : layer.find({"Y"});
    return {grey, grey, grey, alpha};
}

// To version 0.1.0, a file without a plain R, G or B was grey, from its Y or its first channel.
std::array<std::string, 4> legacy_channels(const Imf::ChannelList &channels) {
    const auto find = [&](const char *name) { return channels.findChannel(name) ? name : ""; };
    if (*find("R") || *find("G") || *find("B") || channels.begin() == channels.end())
        return {find("R"), find("G"), find("B"), find("A")};
    const char *grey = *find("Y") ? "Y" : channels.begin().name();
    return {grey, grey, grey, find("A")};
}

// ---- Pixels ----

bool allocate(brine_picture &picture, const Imath::Box2i &window, brine_error *error) {
    return brine_picture_allocate(&picture, 1.0 + window.max.x - window.min.x,
                                  1.0 + window.max.y - window.min.y, error);
}

// A frame buffer takes each channel once, so a grey is copied afterwards.
void read_channels(Imf::InputPart part, const std::array<std::string, 4> &names,
                   const brine_picture &picture) {
    const Imath::Box2i window = part.header().dataWindow();
    const size_t step = 4 * sizeof(float);
    const auto first_use = [&](size_t c) {
        return static_cast<size_t>(std::find(names.begin(), names.end(), names[c]) - names.begin());
    };
    Imf::FrameBuffer buffer;
    for (size_t c = 0; c < 4; c++)
        if (!names[c].empty() && first_use(c) == c)
            buffer.insert(names[c], Imf::Slice::Make(Imf::FLOAT, picture.pixels + c, window, step,
                                                     step * picture.width));
    part.setFrameBuffer(buffer);
    part.readPixels(window.min.y, window.max.y);
    for (size_t c = 0; c < 4; c++) {
        const size_t from = first_use(c);
        const bool is_opaque = c == 3 && names[c].empty();
        for (size_t i = 0; (from != c || is_opaque) && i < 4 * picture.width * picture.height;
             i += 4)
            picture.pixels[i + c] = is_opaque ? 1 : picture.pixels[i + from];
    }
}

// Luminance, with chroma at half the resolution. Only OpenEXR's RGBA interface turns those into
// colours, and it sees only the first part.
void read_luminance_chroma(const char *path, const Layer &layer, const brine_picture &picture) {
    if (layer.part > 0)
        throw std::runtime_error("luminance and chroma can be read from its first part only");
    Imf::RgbaInputFile file(path, layer.prefix, 0);
    const Imath::Box2i window = file.dataWindow();
    std::vector<Imf::Rgba> pixels(picture.width * picture.height);
    file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, picture.width);
    file.readPixels(window.min.y, window.max.y);
    float *value = picture.pixels;
    for (const Imf::Rgba &pixel : pixels)
        for (const float channel : {pixel.r, pixel.g, pixel.b, pixel.a})
            *value++ = channel;
}

// The file stores its data window, and the picture is its display window. What is not stored is
// clear black, and what is stored beyond the picture is overscan.
bool place_in_display_window(const Imf::Header &header, brine_picture &picture,
                             brine_error *error) {
    const Imath::Box2i &data = header.dataWindow(), &display = header.displayWindow();
    brine_picture whole{};
    if (data == display)
        return true;
    if (!allocate(whole, display, error))
        return false;
    const auto at = [](const brine_picture &in, const Imath::Box2i &window, int x, int y) {
        return in.pixels + 4 * ((y - window.min.y) * in.width + (x - window.min.x));
    };
    const int left = std::max(data.min.x, display.min.x),
              right = std::min(data.max.x, display.max.x);
    for (int y = std::max(data.min.y, display.min.y);
         left <= right && y <= std::min(data.max.y, display.max.y); y++)
        std::copy_n(at(picture, data, left, y), 4 * (right - left + 1),
                    at(whole, display, left, y));
    free(picture.pixels);
    picture = whole;
    return true;
}

bool read(const char *path, brine_exr_choice choice, brine_picture &picture, brine_error *error) {
    Imf::MultiPartInputFile file(path, 0);
    if (choice.is_legacy && !choice.layer) {
        if (!allocate(picture, file.header(0).dataWindow(), error))
            return false;
        read_channels({file, 0}, legacy_channels(file.header(0).channels()), picture);
        return true;
    }
    const std::vector<Layer> layers = list_layers(file);
    const Layer layer = choice.layer ? named_layer(file, layers, choice.layer) : main_layer(layers);
    const Imf::Header &header = file.header(layer.part);
    if (!allocate(picture, header.dataWindow(), error))
        return false;
    if (!layer.has_colors() && !layer.find({"RY", "BY"}).empty())
        read_luminance_chroma(path, layer, picture);
    else
        read_channels({file, layer.part}, assign_channels(layer), picture);
    return place_in_display_window(header, picture, error);
}

// ---- Writing ----

// OpenEXR hides the errors of its last writes, but the stream remembers them.
bool write(const char *path, const brine_channels &channels, brine_error *error) {
    Imf::Header header(static_cast<int>(channels.width), static_cast<int>(channels.height));
    Imf::FrameBuffer buffer;
    for (const brine_picture_channel *channel = channels.items;
         channel < channels.items + channels.count; channel++) {
        const size_t step = channel->stride * sizeof(float);
        header.channels().insert(channel->name, Imf::Channel(Imf::FLOAT));
        buffer.insert(channel->name,
                      Imf::Slice::Make(Imf::FLOAT, channel->values, header.dataWindow(), step,
                                       step * channels.width));
    }
    std::ofstream stream(path, std::ios::binary);
    {
        Imf::StdOFStream target(stream, path);
        Imf::OutputFile file(target, header, 0);
        file.setFrameBuffer(buffer);
        file.writePixels(static_cast<int>(channels.height));
    }
    stream.close();
    return stream.good() || brine_fail(error, "cannot write: %s", strerror(errno));
}

} // namespace

bool brine_exr_write(const char *path, const void *channels, brine_error *error) {
    try {
        return write(path, *static_cast<const brine_channels *>(channels), error);
    } catch (const std::exception &exception) {
        return brine_fail(error, "cannot write: %s", exception.what());
    }
}

bool brine_exr_read(const char *path, brine_exr_choice choice, brine_picture *picture,
                    brine_error *error) {
    try {
        return read(path, choice, *picture, error);
    } catch (const std::exception &exception) {
        return brine_fail(error, "%s", exception.what());
    }
}
