// Spells places, and tells the user's from a library's.
#include "report/place.h"

#include <string.h>

// Debug info does not record which headers the front end took for the system's, so the folder
// tells. A C++ library may lie wherever its compiler was installed.
bool accord_is_system_header(const char *file) {
  static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/lib64/",
                                        "/usr/local/include/", "/usr/local/lib/"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
    if (strncmp(file, folders[i], strlen(folders[i])) == 0)
      return true;
  return strstr(file, "/include/c++/");
}

void accord_place_add(AccordText *text, AccordPlace place) {
  accord_text_add(text, "%s", place.file ? place.file : "accord");
  if (place.file && place.line)
    accord_text_add(text, ":%u", place.line);
  if (place.file && place.line && place.column)
    accord_text_add(text, ":%u", place.column);
}
