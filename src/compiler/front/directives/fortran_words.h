// The keywords of a Fortran directive, when blanks do not set them apart.
#ifndef ACCORD_FRONT_DIRECTIVES_FORTRAN_WORDS_H
#define ACCORD_FRONT_DIRECTIVES_FORTRAN_WORDS_H

// The directive's text with a blank between its keywords and none inside them. What is not made of
// keywords stays as it is.
const char *fortran_words_separate(const char *directive);

#endif
