/* Opening the page on a desktop. */
#pragma once

/* Does nothing where there is no desktop. Gives a file for the caller to remove and free once the
 * browser is done with it, or NULL. */
char *view_open_browser(const char *url);
