// C++ exceptions that nobody can catch: those in a library's initialiser, or on its own threads.
#include "brine_tools.h"

#include <cerrno>
#include <cstring>
#include <exception>
#include <new>

void brine_on_uncaught(void (*handler)(void)) {
    std::set_terminate(handler);
}

// With no memory left even for an exception, there is none, and only errno tells. TBB and the
// standard library both quote the reason why a thread did not start.
const char *brine_uncaught_shortage(void) {
    try {
        if (std::current_exception())
            throw;
        return errno == ENOMEM ? "out of memory" : nullptr;
    } catch (const std::bad_alloc &) {
        return "out of memory";
    } catch (const std::exception &exception) {
        return std::strstr(exception.what(), std::strerror(EAGAIN)) ? "cannot start a thread"
                                                                    : nullptr;
    } catch (...) {
        return nullptr;
    }
}
