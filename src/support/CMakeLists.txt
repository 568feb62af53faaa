add_library(accord_support STATIC arena.c diagnostic.c list.c path.c text.c)
