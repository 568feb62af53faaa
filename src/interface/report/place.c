// Spells places.
#include "report/place.h"

void accord_place_add(AccordText *text, AccordPlace place) {
  accord_text_add(text, "%s", place.file ? place.file : "accord");
  if (place.file && place.line)
    accord_text_add(text, ":%u", place.line);
  if (place.file && place.line && place.column)
    accord_text_add(text, ":%u", place.column);
}
