// The flags that the driver knows, once, for both parsing and --help.
#include "driver/flags.h"

#include "abi/abi.h"
#include "abi/machine.h"
#include "driver/actions.h"
#include "support/arena.h"
#include "support/list.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

typedef enum Shape {
  HEADING,  // not a flag
  BARE,     // -c
  JOINED,   // -O2
  SEPARATE, // -Xlinker x
  EITHER,   // -Idir, -I dir
  LIST,     // -acc=a,b is -acc=a -acc=b. The row takes the items that have no row of their own.
} Shape;

typedef struct Flag {
  const char *spellings; // separated by spaces
  Shape shape;
  Action *action;
  size_t number;
  const char *text;
  const char *usage; // how --help writes the flag, then a tab and what it does; null if unlisted
} Flag;

// ---- Flags that stand for others ----

// Applies the flags in `text` instead; the value follows the last.
static void action_alias(const Use *use) {
  Words words = words_split(use->text, " ");
  FOR_EACH (word, words)
    flags_apply(use->options, word, use->value);
}

static void apply_each(Options *options, const char *prefix, const char *list) {
  Words items = words_split(list, ",");
  FOR_EACH (item, items)
    flags_apply(options, arena_format("%s%s", prefix, item), NULL);
}

// Applies `text` followed by each item of the value.
static void action_each(const Use *use) {
  apply_each(use->options, use->text, use->value);
}

// targets: item (',' item)*    item: target [':' option] | option
static void action_old_target(const Use *use) {
  Words items = words_split(use->value, ",");
  FOR_EACH (item, items) {
    size_t length = strcspn(item, ":");
    const char *name = arena_copy(item, length);
    if (text_equals(name, "tesla") || text_equals(name, "nvidia")) {
      flags_apply(use->options, "-acc=gpu", NULL);
      if (item[length])
        apply_each(use->options, "-gpu=", item + length + 1);
    } else if (text_equals(item, "multicore") || text_equals(item, "host")) {
      apply_each(use->options, "-acc=", item);
    } else {
      apply_each(use->options, "-gpu=", item);
    }
  }
}

// NVIDIA's names and LLVM's. The table is particular to x86-64.
static void action_processor(const Use *use) {
  static const char *const PROCESSORS[][2] = {
      {"host", "native"},
      {"native", "native"},
      {"px", ACCORD_PLAIN_PROCESSOR},
      {"x64", ACCORD_PLAIN_PROCESSOR},
      {"nehalem", "nehalem"},
      {"sandybridge", "sandybridge"},
      {"haswell", "haswell"},
      {"skylake", "skylake-avx512"},
      {"zen", "znver1"},
      {"icelake", "icelake-server"},
      {"zen2", "znver2"},
      {"sapphirerapids", "sapphirerapids"},
      {"zen3", "znver3"},
      {"zen4", "znver4"},
  };
  for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++) {
    if (text_equals(use->value, PROCESSORS[i][0])) {
      flags_apply(use->options, arena_format("-march=%s", PROCESSORS[i][1]), NULL);
      return;
    }
  }
  use_warn_no_effect(use, "Accord does not know that processor; name it with -march=");
}

// ---- The table ----

// clang-format off
#define TITLE(title) {"", HEADING, NULL, 0, NULL, title}
#define DO(name, number) action_##name, number, NULL
#define WITH(name, text) action_##name, 0, text
#define FIELD(name, member) DO(name, offsetof(Options, member))

#define NO_COUNTERPART "Accord has no counterpart of it"

static const Flag FLAGS[] = {
  TITLE("Stages and files"),
  {"-c", BARE, DO(goal, GOAL_OBJECT), "-c\tCompile, and do not link"},
  {"-S", BARE, DO(goal, GOAL_ASSEMBLY), "-S\tWrite assembly, or LLVM IR with -emit-llvm"},
  {"-emit-llvm", BARE, FIELD(enable, emit_llvm), NULL},
  {"-E", BARE, DO(goal, GOAL_PREPROCESS), "-E\tPreprocess only; directives are kept"},
  {"-fsyntax-only", BARE, DO(goal, GOAL_SYNTAX), "-fsyntax-only\tCheck the code and its directives"},
  {"-o", EITHER, FIELD(store, output), "-o FILE\tName the output"},
  {"-x", EITHER, DO(type, 0), "-x LANGUAGE\tRead the files that follow as c, c++, f95 or f95-cpp-input"},
  {"-shared", BARE, FIELD(link_kind, shared), "-shared\tLink a shared library"},
  {"-r", BARE, FIELD(link_kind, relocatable), NULL},
  {"-MD -MMD", BARE, DO(depend, DEPEND_WANTED), "-MD, -MMD\tAlso write a make rule; see too -MF, -MT, -MQ, -MP"},
  {"-M -MM", BARE, DO(depend, DEPEND_WANTED | DEPEND_ONLY), "-M, -MM\tWrite only the make rule"},
  {"-MP", BARE, DO(depend, DEPEND_PHONY), NULL},
  {"-MG -MV", BARE, DO(depend, 0), NULL},
  {"-MF", EITHER, FIELD(store, dependencies.file), NULL},
  {"-MT", EITHER, DO(depend_target, false), NULL},
  {"-MQ", EITHER, DO(depend_target, true), NULL},
  {"-Wp,-MD,", JOINED, WITH(alias, "-MD -MF"), NULL},
  {"-Wp,-MMD,", JOINED, WITH(alias, "-MMD -MF"), NULL},
  {"--save-temps -save-temps", BARE, FIELD(enable, save_temps), "--save-temps\tKeep each stage's text, IR and PTX beside the output"},
  {"-save-temps= --save-temps=", JOINED, FIELD(enable, save_temps), NULL},
  {"-v --verbose", BARE, FIELD(enable, verbose), "-v\tPrint the commands that are run"},
  {"-w", BARE, DO(quiet, 0), "-w\tPrint no warnings"},
  {"--help -help", BARE, FIELD(enable, help), "--help\tPrint this text"},
  {"--version -V", BARE, FIELD(enable, version), "--version\tPrint the version"},

  TITLE("OpenACC"),
  {"-acc -fopenacc", BARE, DO(nothing, 0), "-acc, -fopenacc\tAccepted; OpenACC is always on"},
  {"-acc=", LIST, WITH(refuse, "gpu, multicore, host, sim, check, autopar, noautopar, defer and sync"), NULL},
  {"-acc=gpu -acc=nvidia", BARE, DO(device, ACCORD_ON_NVIDIA), "-acc=gpu,multicore,host,sim\tBuild for these devices only (default: all)"},
  {"-acc=multicore", BARE, DO(device, ACCORD_ON_MULTICORE), NULL},
  {"-acc=host", BARE, DO(device, ACCORD_ON_HOST), NULL},
  {"-acc=sim", BARE, DO(device, ACCORD_ON_SIM), NULL},
  {"-acc=check", BARE, FIELD(enable, compile.check), "-acc=check\tAdd the checker, and the sim device that it runs on"},
  {"-acc=autopar", BARE, FIELD(enable, compile.autopar), "-acc=[no]autopar\tParallelise unmarked loops that are provably independent (default)"},
  {"-acc=noautopar", BARE, FIELD(disable, compile.autopar), NULL},
  {"-acc=defer", BARE, FIELD(enable, defers_everywhere), "-acc=defer\tDefer waits in files without directives too, which then need the runtime"},
  {"-acc=sync", BARE, FIELD(enable, compile.synchronous), "-acc=sync\tIgnore async clauses"},
  {"-acc=strict -acc=verystrict -acc=legacy -acc=wait -acc=nowait -acc=routineseq -acc=noroutineseq", BARE, WITH(warn, NO_COUNTERPART), NULL},
  {"-noacc -fno-openacc", BARE, WITH(warn, "OpenACC is always on; -acc=host runs it on one thread"), NULL},
  {"-ta= -ta:", JOINED, DO(old_target, 0), "-ta=tesla[:a,b],multicore,host\tOlder spelling of -acc=gpu,multicore,host -gpu=a,b"},
  {"-target=gpu", BARE, WITH(alias, "-acc=gpu"), NULL},
  {"-target=multicore", BARE, WITH(alias, "-acc=multicore"), NULL},
  {"-Minfo -Minfo=accel -Minfo=acc -Minfo=all", BARE, FIELD(enable, compile.info), "-Minfo[=accel|all]\tReport how each loop and variable was treated"},
  {"-Minfo=", LIST, WITH(warn, "Accord reports on OpenACC only"), NULL},

  TITLE("GPU code"),
  {"-gpu=", LIST, WITH(warn, NO_COUNTERPART), NULL},
  {"-gpu=cc -gpu=sm_", JOINED, DO(capability, 0), "-gpu=ccXX,ccYY\tMachine code for these GPUs, from cc70 (default: cc90)"},
  {"-gpu=ccall-major", BARE, WITH(alias, "-gpu=cc70,cc80,cc90,cc100,cc110,cc120"), NULL},
  {"-gpu=ccall", BARE, WITH(alias, "-gpu=ccall-major,cc75,cc86,cc89"), NULL},
  {"-gpu=ptx", BARE, FIELD(enable, only_ptx), "-gpu=ptx\tNo machine code; the GPU's driver compiles the PTX"},
  {"-gpu=ccnative -gpu=rdc", BARE, DO(nothing, 0), NULL},
  {"-gpu=nomanaged -gpu=mem:separate", BARE, FIELD(disable, compile.managed), NULL},
  {"-gpu=cuda", JOINED, WITH(warn, "CUDA_HOME chooses the toolkit"), NULL},
  {"-gpu=lineinfo", BARE, FIELD(enable, compile.line_info), "-gpu=lineinfo\tKeep line numbers for profilers"},
  {"-gpu=nolineinfo", BARE, FIELD(disable, compile.line_info), NULL},
  {"-gpu=fastmath", BARE, DO(fast_functions, 0), "-gpu=fastmath\tUse the GPU's faster, less exact arithmetic and functions"},
  {"-gpu=fma", BARE, FIELD(enable, compile.fma), "-gpu=[no]fma\tFuse multiplications and additions (default)"},
  {"-gpu=nofma", BARE, FIELD(disable, compile.fma), NULL},
  {"-gpu=maxregcount:", JOINED, DO(registers, 0), "-gpu=maxregcount:N\tLimit the registers of each thread"},
  {"-gpu=deepcopy", BARE, WITH(warn, "copies are shallow; name the members in data clauses"), NULL},
  {"-gpu=managed -gpu=mem:managed", BARE, FIELD(enable, compile.managed), "-gpu=managed\tLet the device use the heap directly, with no data clauses"},
  {"-gpu=pinned -gpu=mem:separate:pinnedalloc", BARE, FIELD(enable, compile.pinned), "-gpu=pinned\tAllocate page-locked memory, for faster and truly asynchronous transfers"},
  {"-cuda -Mcuda", BARE, FIELD(enable, cuda), "-cuda\tCompile Fortran as CUDA Fortran, as .cuf files are"},
  {"-Mcuda=", JOINED, WITH(alias, "-cuda -gpu"), NULL},
  {"-gpu", SEPARATE, WITH(each, "-gpu="), NULL},
  {"-cudalib=", LIST, WITH(warn, "link that library yourself, with -l"), NULL},
  {"-cudalib=cublas -cudalib -Mcudalib", BARE, FIELD(enable, cublas), "-cudalib=cublas\tcuBLAS on the GPU, and the host's BLAS in its place elsewhere"},
  {"-Mcudalib= -Mcudalib:", JOINED, WITH(each, "-cudalib="), NULL},

  TITLE("Host code"),
  {"-O", JOINED, DO(optimize, 0), "-O0 ... -O3\tOptimise host code (default -O0); kernels always are"},
  {"-Ofast", BARE, WITH(alias, "-O3 -ffast-math"), NULL},
  {"-fast -fastsse", BARE, WITH(alias, "-O3"), "-fast, -fastsse\t-O3"},
  {"-g", JOINED, DO(debug, 0), "-g, -gopt\tAdd debug information"},
  {"-gopt", BARE, WITH(alias, "-g"), NULL},
  {"-mp -mp=multicore", BARE, WITH(alias, "-fopenmp"), "-mp\tOpenMP on the host, as -fopenmp"},
  {"-mp=gpu", BARE, WITH(warn, "Accord does not offload OpenMP; -mp runs it on the host"), NULL},
  {"-mp=", JOINED, WITH(alias, "-fopenmp"), NULL},
  {"-tp", SEPARATE, DO(processor, 0), "-tp CPU\t-march=, by NVIDIA's names: host, px, haswell, zen3 and so on"},
  {"-tp=", JOINED, DO(processor, 0), NULL},
  {"-c99", BARE, WITH(alias, "-std=gnu99"), NULL},
  {"-c11", BARE, WITH(alias, "-std=gnu11"), NULL},
  {"--c++", JOINED, WITH(each, "-std=c++"), NULL},
  {"-Kieee", BARE, WITH(alias, "-fno-fast-math"), "-Kieee\t-fno-fast-math"},
  {"-Mfprelaxed", JOINED, WITH(alias, "-freciprocal-math -fapprox-func"), "-Mfprelaxed\t-freciprocal-math -fapprox-func"},
  {"-Mnofma", BARE, WITH(alias, "-ffp-contract=off"), "-Mnofma\t-ffp-contract=off"},
  {"-ffast-math", BARE, DO(fast_math, true), NULL},
  {"-fno-fast-math", BARE, DO(fast_math, false), NULL},
  {"-ffp-contract=", JOINED, DO(contract, 0), NULL},
  {"-Minform=severe -Minform=fatal", BARE, WITH(alias, "-w"), "-Minform=severe\t-w"},
  {"-Minform -Minform=inform -Minform=warn -Mfma -nomp -static-nvidia", BARE, DO(nothing, 0), NULL},
  {"-Mbounds", BARE, WITH(warn, "-acc=check finds accesses outside their bounds"), NULL},
  {"-Mipa", JOINED, WITH(warn, "Accord inlines device routines across files unasked, and no host code"), NULL},
  {"-traceback -Knoieee", BARE, WITH(warn, NO_COUNTERPART), NULL},
  {"-Ktrap= -M", JOINED, WITH(warn, NO_COUNTERPART), NULL},

  TITLE("Fortran"),
  {"-Mpreprocess", BARE, WITH(alias, "-cpp"), "-Mpreprocess, -cpp\tPreprocess whatever the suffix"},
  {"-Mfree -Mfreeform -Mnofixed", BARE, WITH(alias, "-ffree-form"), "-Mfree, -Mfixed\tThe source form, whatever the suffix"},
  {"-Mfixed -Mnofree -Mnofreeform", BARE, WITH(alias, "-ffixed-form"), NULL},
  {"-ffree-form", BARE, DO(form, FORM_FREE), NULL},
  {"-ffixed-form", BARE, DO(form, FORM_FIXED), NULL},
  {"-Mextend", BARE, WITH(alias, "-ffixed-line-length=132"), "-Mextend\tFixed-form lines of 132 columns"},
  {"-r8 -Mr8", BARE, WITH(alias, "-fdefault-real-8 -fdefault-double-8"), "-r8, -i8\tDefault reals, or integers, of eight bytes"},
  {"-i8", BARE, WITH(alias, "-fdefault-integer-8"), NULL},
  {"-r4 -i4 -Mrecursive -Mbackslash -ffree-line-length-none", BARE, DO(nothing, 0), NULL},
  {"-Msave", BARE, WITH(alias, "-fno-automatic"), "-Msave\t-fno-automatic"},
  {"-byteswapio -Mbyteswapio", BARE, WITH(alias, "-fconvert=swap"), "-byteswapio\t-fconvert=swap"},
  {"-module", SEPARATE, FIELD(store, module_folder), "-module DIR, -J DIR\tWrite and look for .mod files there"},
  {"-J -module-dir", EITHER, FIELD(store, module_folder), NULL},

  // These belong to clang and flang. They are here because not every command may get them, or
  // because their value must not be taken for a file.
  {"-I", EITHER, DO(include_folder, IN_ANY | TO_COMPILER), NULL},
  {"-isystem -iquote -idirafter", EITHER, DO(include_folder, IN_CLANG | TO_SOURCE), NULL},
  {"-D -U", EITHER, DO(define, 0), NULL},
  {"-include -imacros -include-pch -Xpreprocessor", SEPARATE, DO(force_include, 0), NULL},
  {"-Wp, --include= --imacros=", JOINED, DO(force_include, 0), NULL},
  {"-iprefix -iwithprefix -iwithprefixbefore", SEPARATE, DO(pass, IN_CLANG | TO_SOURCE), NULL},
  {"-MJ", EITHER, DO(pass, IN_CLANG | AT_ORIGINAL), NULL},
  {"-P -C -CC -dM -dD -dI -H -Werror", BARE, DO(pass, IN_ANY | AT_ORIGINAL), NULL},
  {"-std=", JOINED, DO(standard, 0), NULL},
  {"-cpp -nocpp", BARE, DO(pass, IN_FORTRAN | TO_SOURCE), NULL},
  {"-ffixed-line-length", JOINED, DO(pass, IN_FORTRAN | TO_SOURCE), NULL},
  {"-fdefault- -fconvert= -fno-automatic", JOINED, DO(pass, IN_FORTRAN | TO_ALL), NULL},
  {"-fstack-arrays", BARE, DO(pass, IN_FORTRAN | AT_ORIGINAL), NULL},
  {"-flto -fno-sanitize", JOINED, DO(pass, IN_ANY | AT_ORIGINAL | AT_LINK), NULL},
  {"-fsanitize= -fprofile-generate -fprofile-instr-generate -fcoverage-mapping", JOINED, DO(instrument, 0), NULL},
  {"--coverage -coverage -ftest-coverage -fprofile-arcs -gsplit-dwarf -fstack-usage -ftime-trace -fsave-optimization-record", JOINED, DO(side_files, 0), NULL},
  {"-Xclang -Xassembler --param --serialize-diagnostics", SEPARATE, DO(pass, IN_CLANG | TO_COMPILER), NULL},
  {"-Xflang -mmlir -fintrinsic-modules-path", SEPARATE, DO(pass, IN_FORTRAN | TO_COMPILER), NULL},
  {"-mllvm -target -isysroot --sysroot -resource-dir --config -B", SEPARATE, DO(pass, IN_ANY | TO_ALL), NULL},
  {"-l", EITHER, DO(link_input, 0), NULL},
  {"-Wl,", JOINED, DO(link_input, 0), NULL},
  {"-Xlinker", SEPARATE, DO(link_input, 0), NULL},
  {"-L -T", EITHER, DO(pass, IN_ANY | AT_LINK), NULL},
  {"-u -z -e -rpath", SEPARATE, DO(pass, IN_ANY | AT_LINK), NULL},
  {"-s", BARE, WITH(alias, "-Wl,-s"), NULL}, // which flang does not know
  {"-pie -no-pie -rdynamic", BARE, DO(pass, IN_ANY | AT_LINK), NULL},
  {"-static- -fuse-ld=", JOINED, DO(pass, IN_ANY | AT_LINK), NULL},
};
// clang-format on

static const Flag UNKNOWN = {"", BARE, DO(pass, IN_ANY | TO_ALL), NULL};

// ---- Looking a flag up ----

typedef struct Match {
  const Flag *flag;
  size_t length; // of the spelling that matched
} Match;

static size_t matched_length(const Flag *flag, const char *word) {
  bool takes_rest = flag->shape != BARE && flag->shape != SEPARATE;
  size_t longest = 0;
  for (const char *spelling = flag->spellings; *spelling; spelling += strspn(spelling, " ")) {
    size_t length = strcspn(spelling, " ");
    if (length > longest && strncmp(word, spelling, length) == 0 && (takes_rest || !word[length]))
      longest = length;
    spelling += length;
  }
  return longest;
}

static bool is_list_to_split(const Flag *flag, const char *word) {
  return flag->shape == LIST && strchr(word, ',');
}

// The longest spelling wins, and among equals the first row.
static Match find_flag(const char *word) {
  Match best = {&UNKNOWN, 0};
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    size_t length = matched_length(flag, word);
    if (length > 0 && is_list_to_split(flag, word))
      return (Match){flag, length};
    if (length > best.length)
      best = (Match){flag, length};
  }
  return best;
}

bool flags_apply(Options *options, const char *word, const char *next) {
  Match match = find_flag(word);
  const Flag *flag = match.flag;
  Use use = {options, word, word + match.length, false, flag->number, flag->text};
  if (is_list_to_split(flag, word)) {
    assert(!strchr(flag->spellings, ' ')); // a list has one spelling, which each item gets
    use.text = flag->spellings;
    action_each(&use);
    return false;
  }
  use.took_next = flag->shape == SEPARATE || (flag->shape == EITHER && !*use.value);
  if (use.took_next)
    use.value = next;
  if (use.value)
    flag->action(&use);
  else
    diagnose_error(NOWHERE, "%s needs a value after it", word);
  return use.took_next;
}

void flags_print_help(void) {
  for (const Flag *flag = FLAGS; flag < FLAGS + COUNT_OF(FLAGS); flag++) {
    if (flag->shape == HEADING) {
      printf("\n%s:\n", flag->usage);
    } else if (flag->usage) {
      Words columns = words_split(flag->usage, "\t");
      assert(arrlen(columns) == 2);
      printf("  %-31s %s\n", columns[0], columns[1]);
    }
  }
}
