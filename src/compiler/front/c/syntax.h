// As much of the syntax of C and C++ as can be told from tokens alone, without knowing the types.
#ifndef ACCORD_FRONT_C_SYNTAX_H
#define ACCORD_FRONT_C_SYNTAX_H

#include "front/directives/token.h"

typedef struct ConstantSearch ConstantSearch;

typedef struct CSyntax {
  Span tokens;
  // For each token, what has been worked out already. This keeps nested constructs linear.
  const Token **statement_ends;
  const Token **braces;     // the `{` around it, or null
  ConstantSearch *searches; // a map from names
  int depth;
} CSyntax;

typedef struct CLoop {
  const Token *head_end; // the token before the body
  Span body;
  const Token *index;    // null if it has none
  bool index_is_outside; // declared before the loop, and assigned by its first clause
} CLoop;

// The namespaces and classes around a token.
typedef struct CScope {
  const char *path; // such as "a::b::", or ""
  bool is_class;    // the innermost is one
} CScope;

CSyntax c_syntax_of(Span tokens);
// The token after the statement that starts at `first`, or null if none starts there.
const Token *c_statement_end(CSyntax *syntax, const Token *first);
// The token after any labels.
const Token *c_skip_labels(const Token *first);
// False if no complete loop starts at `first`.
bool c_parse_loop(CSyntax *syntax, const Token *first, CLoop *loop);
bool c_is_in_function(const CSyntax *syntax, const Token *token);
CScope c_scope_of(const CSyntax *syntax, const Token *token);
// The path that a qualified name spells, without template arguments.
const char *c_path_of(Span name);
// Whether this is the unqualified name in a function's declaration, outside all functions.
bool c_declares_function(const CSyntax *syntax, const Token *name);
// Whether a statement at `token` would be the whole body of an `if`, `else`, `switch` or loop.
bool c_is_lone_body(const Token *token);
// Whether the statements in `span` seem to declare `name`.
bool c_declares(Span span, const Token *name);
// Where the function or lambda whose body `brace` opens names that parameter, or null.
const Token *c_find_parameter(const Token *brace, const char *name);
// The token before which an attribute of the function or lambda at `first` goes, or null.
const Token *c_attribute_position(const CSyntax *syntax, const Token *first);
// The initialiser of the constant that `name` means at `token`. Empty if there is none.
Span c_find_constant(CSyntax *syntax, const Token *token, const char *name);

#endif
