// Makes the PTX that LLVM writes say the same to ptxas.
#ifndef ACCORD_BACK_TARGETS_PTX_TEXT_H
#define ACCORD_BACK_TARGETS_PTX_TEXT_H

// Gives the current module's symbols names that PTX can spell. Every file spells a name alike.
// Needs: to follow every pass that finds a function by its symbol.
// Spoils: the symbols.
void ptx_text_spell_symbols(void);
// Rewrites the lines that ptxas would misread. Changes its argument.
const char *ptx_text_mend(char *ptx);

#endif
