// The grids of an OpenVDB file, one at a time. OpenVDB's own io::File reads past the end of a
// truncated file without noticing, lists grids by name and not in order, refuses a whole file for
// one grid of a type that it lacks, and prints a warning for a file from a later version.
#pragma once

#include <fstream>
#include <openvdb/io/Archive.h>
#include <openvdb/openvdb.h>
#include <optional>

namespace brine {

class Archive : private openvdb::io::Archive {
  public:
    struct Entry {
        std::string unique_name;
        std::string tree_type; // like Tree_float_5_4_3
        std::string parent;    // the unique name of the grid whose voxels it shares, if any
        bool saved_as_half = false;
        int64_t start = 0; // in the file
    };

    // All of these throw. std::ios_base::failure means that the file is truncated.
    explicit Archive(const std::string &path);
    // A grid with no voxels. It is of floats if the file's is of halves, or of an unknown type.
    openvdb::GridBase::Ptr read_metadata(const Entry &entry);
    // `box` is as in brine_vdb_read_within.
    openvdb::GridBase::Ptr read(const Entry &entry, const std::optional<openvdb::BBoxd> &box = {});

    static bool holds_halves(const Entry &entry);
    static bool is_readable(const Entry &entry);

    const std::vector<Entry> &entries() const {
        return contents;
    }

  private:
    std::ifstream stream;
    int64_t size = 0;
    openvdb::io::StreamMetadata::Ptr stream_metadata; // the stream points to this
    std::vector<Entry> contents;

    void need(int64_t bytes);
    template <typename Number>
    Number number();
    std::string text();

    void read_header();
    void list_next_grid();
    openvdb::GridBase::Ptr create_grid(const Entry &entry);
    openvdb::GridBase::Ptr read_stored(const Entry &entry,
                                       const std::optional<openvdb::BBoxd> &box = {});
};

} // namespace brine
