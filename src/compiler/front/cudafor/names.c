// Finds names through scopes and modules. Flang's module files know nothing of CUDA attributes, so
// each module gets a string constant that lists them.
#include "front/cudafor/names.h"

#include "front/directives/limits.h"
#include "front/fortran/modules.h"
#include "support/arena.h"
#include "support/list.h"
#include "support/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MODULE_PART = 48, HEXADECIMAL = 16 };

CufName *cuf_name_in(CufName **map, const char *key) {
  if (shgeti(*map, key) < 0)
    shputs(*map, ((CufName){.key = key}));
  return shgetp(*map, key);
}

static CufName find_in(CufName *map, const char *key) {
  if (!map || shgeti(map, key) < 0)
    return (CufName){0};
  return shgets(map, key);
}

CufName cuf_name_find(const CufScope *scope, const char *name) {
  CufName found = {0};
  for (; scope && !found.key; scope = scope->parent)
    found = find_in(scope->names, name);
  return found;
}

CufName cuf_component_find(CufNames *names, const char *type, const char *name) {
  for (ptrdiff_t i = 0; !type && i < shlen(names->components); i++) {
    CufName component = names->components[i];
    assert(strchr(component.key, '%'));
    if ((component.flags & CUF_DEVICE) && strcmp(strchr(component.key, '%') + 1, name) == 0)
      return component;
  }
  for (int depth = 0; type && depth < LOWER_MAX_NESTING; depth++) {
    CufName found = find_in(names->components, arena_format("%s%%%s", type, name));
    if (found.key)
      return found;
    type = find_in(names->components, arena_format("%s%%", type)).type;
  }
  return (CufName){0};
}

// ---- Module files ----

static const char *constant_name(const char *module) {
  return arena_format("accord_cuda_%.*s", LONGEST_MODULE_PART, module);
}

static const char *or_empty(const char *field) {
  return field ? field : "";
}

// entry: key ":" flags ":" type? ":" dummies? " "
static void write_entries(Text *text, CufName *map) {
  for (ptrdiff_t i = 0; i < shlen(map); i++)
    text_format(text, "%s:%x:%s:%s ", map[i].key, map[i].flags, or_empty(map[i].type),
                or_empty(map[i].dummies));
}

const char *cuf_names_export(const CufNames *names, const CufScope *module) {
  assert(module->scope->form == FORM_MODULE);
  Text text = {0};
  text_format(&text, "character(*),parameter,public::%s=\"", constant_name(module->scope->name));
  write_entries(&text, module->names);
  write_entries(&text, names->components);
  text_add_string(&text, "\"");
  return text_finish(&text);
}

static const char *read_field(const char **at) {
  size_t length = strcspn(*at, ": \"");
  const char *field = length ? arena_copy(*at, length) : NULL;
  *at += length + ((*at)[length] == ':' || (*at)[length] == ' ');
  return field;
}

static CufName *read_entries(CufNames *names, const char *at) {
  CufName *map = NULL;
  for (const char *key; (key = read_field(&at));) {
    bool is_component = strchr(key, '%');
    CufName *name = cuf_name_in(is_component ? &names->components : &map, key);
    name->flags = strtoul(or_empty(read_field(&at)), NULL, HEXADECIMAL);
    name->type = read_field(&at);
    name->dummies = read_field(&at);
  }
  return map;
}

// A module that was not compiled as CUDA Fortran may still pass on the names of one that was.
static CufName *read_uses(CufNames *names, const char *text) {
  CufScope module = {0};
  for (const char *at = text; (at = strstr(at, "\nuse ")); at++)
    cuf_names_use(names, &module,
                  arena_copy(at + strlen("\nuse "), line_end(at + 1) - at - strlen("\nuse ")));
  return module.names;
}

static CufName *read_module(CufNames *names, const char *module) {
  const char *opening = arena_format("::%s=\"", constant_name(module));
  const char *text = fortran_module_text(names->options, module), *found = strstr(text, opening);
  if (!found)
    return read_uses(names, text);
  return read_entries(names, found + strlen(opening));
}

static CufName *module_names(CufNames *names, const char *module) {
  if (shgeti(names->modules, module) < 0) {
    shput(names->modules, module, NULL); // stale module files may use each other
    CufName *read = read_module(names, module);
    shput(names->modules, module, read);
  }
  return shget(names->modules, module);
}

void cuf_names_publish(CufNames *names, CufScope *module) {
  assert(module->scope->form == FORM_MODULE);
  for (ptrdiff_t i = 0; module->is_private && i < shlen(module->names); i++)
    if (!(module->names[i].flags & CUF_PUBLIC))
      module->names[i].flags |= CUF_PRIVATE;
  shput(names->modules, module->scope->name, module->names);
}

// ---- Use ----

static void import(CufScope *scope, const char *local, CufName name) {
  name.key = local;
  name.flags = (name.flags & ~(CUF_PUBLIC | CUF_PRIVATE)) | CUF_IMPORTED;
  shputs(scope->names, name);
}

void cuf_names_inherit(CufNames *names, CufScope *submodule, const char *ancestor) {
  CufName *map = module_names(names, ancestor);
  for (ptrdiff_t i = 0; i < shlen(map); i++)
    import(submodule, map[i].key, map[i]);
}

// item: name ("=>" name)?. A name that the module does not list still hides those of the host.
static void import_items(CufNames *names, CufScope *scope, CufName *map, Span items) {
  FOR_EACH_OF (item, span_split(items, ",")) {
    if (span_is_empty(item) || item.end[-1].kind != TOKEN_NAME)
      continue;
    const char *local = token_name(item.first), *own = token_name(item.end - 1);
    import(scope, local, find_in(map, own));
    if (strcmp(local, own) != 0 && !find_in(map, own).key)
      cuf_name_in(&names->components, arena_format("%s%%", local))->type = own;
  }
}

static bool is_renamed(Span items, const char *name) {
  for (const Token *at = items.first; at < items.end; at++)
    if (token_is(at, "=>") && token_is(at + 1, name))
      return true;
  return false;
}

void cuf_names_use(CufNames *names, CufScope *scope, const char *rest) {
  UseStatement use = fortran_parse_use(rest);
  if (!use.module)
    return;
  CufName *map = module_names(names, use.module);
  for (ptrdiff_t i = 0; !use.is_only && i < shlen(map); i++)
    if (!(map[i].flags & CUF_PRIVATE) && !is_renamed(use.items, map[i].key))
      import(scope, map[i].key, map[i]);
  import_items(names, scope, map, use.items);
}
