// OpenEXR's C interface knows only halves, and only RGBA.
#include "engine/bridge/picture.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <fstream>

namespace {

// A file without colours is grey, from its Y or else its first channel.
bool read(const char *path, brine_picture &picture, brine_error *error) {
    Imf::InputFile file(path, 0);
    const Imath::Box2i window = file.header().dataWindow();
    const Imf::ChannelList &channels = file.header().channels();
    if (!brine_picture_allocate(&picture, window.size().x + 1.0, window.size().y + 1.0, error))
        return false;
    const bool is_grey =
        !channels.findChannel("R") && !channels.findChannel("G") && !channels.findChannel("B");
    const char *grey = channels.findChannel("Y") || channels.begin() == channels.end()
                           ? "Y"
                           : channels.begin().name();
    const char *names[] = {is_grey ? grey : "R", "G", "B", "A"};
    const size_t step = 4 * sizeof(float);
    Imf::FrameBuffer buffer;
    for (int c = 3; c >= 0; c--)
        buffer.insert(names[c], Imf::Slice::Make(Imf::FLOAT, picture.pixels + c, window, step,
                                                 step * picture.width, 1, 1, c == 3));
    file.setFrameBuffer(buffer);
    file.readPixels(window.min.y, window.max.y);
    for (float *pixel = picture.pixels;
         is_grey && pixel < picture.pixels + 4 * picture.width * picture.height; pixel += 4) {
        pixel[1] = pixel[2] = pixel[0];
        pixel[3] = std::string(grey) == "A" ? pixel[0] : pixel[3];
    }
    return true;
}

// OpenEXR hides the errors of its last writes, but the stream remembers them.
bool write(const char *path, const brine_channels &channels, brine_error *error) {
    Imf::Header header(static_cast<int>(channels.width), static_cast<int>(channels.height));
    Imf::FrameBuffer buffer;
    for (const brine_channel *channel = channels.items; channel < channels.items + channels.count;
         channel++) {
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

bool brine_exr_read(const char *path, brine_picture *picture, brine_error *error) {
    try {
        return read(path, *picture, error);
    } catch (const std::exception &exception) {
        return brine_fail(error, "%s", exception.what());
    }
}
