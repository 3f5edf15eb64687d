// The files that call OpenVDB are compiled as one, since each would spend 5 s parsing its headers.
// Meson's own unity files hold absolute paths, so ccache could not share them between checkouts.
#include "engine/bridge/vdb_archive.cc"
#include "engine/bridge/vdb_distance.cc"
#include "engine/bridge/vdb_mesh.cc"
#include "engine/bridge/vdb_points.cc"
#include "engine/bridge/vdb_read.cc"
#include "engine/bridge/vdb_write.cc"
