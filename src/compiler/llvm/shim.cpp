// What LLVM's C API lacks, exposed to C.
#include "llvm/shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <cstring>

using namespace llvm;

struct ShimAnalyses {
  explicit ShimAnalyses(Function &function) : dominators(function), loops(dominators) {}
  DominatorTree dominators;
  LoopInfo loops;
};

struct ShimAliases {
  explicit ShimAliases(Function &function)
      : library(function.getParent()->getTargetTriple()), info(library), assumptions(function),
        addresses(function.getDataLayout(), function, info, assumptions), types(false),
        results(info) {
    results.addAAResult(addresses);
    results.addAAResult(scopes);
    results.addAAResult(types);
  }
  TargetLibraryInfoImpl library;
  TargetLibraryInfo info;
  AssumptionCache assumptions;
  BasicAAResult addresses;
  ScopedNoAliasAAResult scopes;
  TypeBasedAAResult types;
  AAResults results;
};

struct ShimEvolution {
  ShimAnalyses &analyses;
  ScalarEvolution scalars;
};

struct ShimClone {
  ValueToValueMapTy map;
};

ShimAnalyses *shim_analyse(LLVMValueRef function) {
  return new ShimAnalyses(*unwrap<Function>(function));
}

void shim_forget(ShimAnalyses *analyses) {
  delete analyses;
}

bool shim_dominates(ShimAnalyses *analyses, LLVMBasicBlockRef above, LLVMBasicBlockRef below) {
  return analyses->dominators.dominates(unwrap(above), unwrap(below));
}

bool shim_comes_first(ShimAnalyses *analyses, LLVMValueRef definition, LLVMValueRef instruction) {
  return analyses->dominators.dominates(unwrap(definition), unwrap<Instruction>(instruction));
}

LLVMBasicBlockRef shim_loop_header(ShimAnalyses *analyses, LLVMBasicBlockRef block) {
  const Loop *loop = analyses->loops.getLoopFor(unwrap(block));
  return loop ? wrap(loop->getHeader()) : nullptr;
}

ShimLoop shim_describe_loop(ShimAnalyses *analyses, LLVMBasicBlockRef header) {
  const Loop *loop = analyses->loops.getLoopFor(unwrap(header));
  ShimLoop result = {};
  if (const Loop *parent = loop->getParentLoop())
    result.parent_header = wrap(parent->getHeader());
  result.preheader = wrap(loop->getLoopPreheader());
  result.latch = wrap(loop->getLoopLatch());
  return result;
}

bool shim_types_differ(LLVMValueRef first, LLVMValueRef second) {
  auto place = [](LLVMValueRef access) {
    AAMDNodes tags;
    tags.TBAA = unwrap<Instruction>(access)->getMetadata(LLVMContext::MD_tbaa);
    return MemoryLocation::getBeforeOrAfter(unwrap(access), tags);
  };
  const TargetLibraryInfoImpl library(unwrap<Instruction>(first)->getModule()->getTargetTriple());
  const TargetLibraryInfo info(library);
  AAResults results(info);
  SimpleAAQueryInfo query(results);
  return TypeBasedAAResult(false).alias(place(first), place(second), query, nullptr) ==
         AliasResult::NoAlias;
}

ShimAliases *shim_start_aliases(LLVMValueRef function) {
  return new ShimAliases(*unwrap<Function>(function));
}

void shim_stop_aliases(ShimAliases *aliases) {
  delete aliases;
}

ShimOverlap shim_overlap(ShimAliases *aliases, LLVMValueRef first, LLVMValueRef second) {
  const AliasResult result =
      aliases->results.alias(MemoryLocation::get(unwrap<Instruction>(first)),
                             MemoryLocation::get(unwrap<Instruction>(second)));
  if (result == AliasResult::NoAlias)
    return SHIM_APART;
  return result == AliasResult::MustAlias ? SHIM_SAME_ADDRESS : SHIM_MAY_OVERLAP;
}

ShimEvolution *shim_start_evolution(ShimAnalyses *analyses, ShimAliases *aliases) {
  Function &function = *analyses->dominators.getRoot()->getParent();
  return new ShimEvolution{
      *analyses,
      {function, aliases->info, aliases->assumptions, analyses->dominators, analyses->loops}};
}

void shim_stop_evolution(ShimEvolution *evolution) {
  delete evolution;
}

LLVMValueRef shim_before_loop(ShimEvolution *evolution, LLVMValueRef instruction) {
  const ShimAnalyses &analyses = evolution->analyses;
  const Loop *loop = analyses.loops.getLoopFor(unwrap<Instruction>(instruction)->getParent());
  return wrap(analyses.dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator());
}

LLVMValueRef shim_build_distance(ShimEvolution *evolution, LLVMValueRef from, LLVMValueRef to) {
  ScalarEvolution &scalars = evolution->scalars;
  Type *type = Type::getInt64Ty(unwrap(from)->getContext());
  Value *first = getLoadStorePointerOperand(unwrap(from));
  Value *second = getLoadStorePointerOperand(unwrap(to));
  const SCEV *start = scalars.getPtrToIntExpr(scalars.getSCEV(first), type);
  const SCEV *end = scalars.getPtrToIntExpr(scalars.getSCEV(second), type);
  if (first->getType() != second->getType() || isa<SCEVCouldNotCompute>(start) ||
      isa<SCEVCouldNotCompute>(end))
    return nullptr;
  const SCEV *distance = scalars.getMinusSCEV(end, start);
  auto *before = unwrap<Instruction>(shim_before_loop(evolution, from));
  SCEVExpander expander(scalars, "", false);
  if (scalars.containsAddRecurrence(distance) || !expander.isSafeToExpandAt(distance, before))
    return nullptr;
  return wrap(expander.expandCodeFor(distance, type, before));
}

bool shim_reads_memory(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

bool shim_precedes(LLVMValueRef first, LLVMValueRef second) {
  return unwrap<Instruction>(first)->comesBefore(unwrap<Instruction>(second));
}

bool shim_has_effects(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

const char *shim_intrinsic_name(LLVMValueRef intrinsic) {
  // LLVM's table of names has a null character after each.
  return Intrinsic::getBaseName(unwrap<Function>(intrinsic)->getIntrinsicID()).data();
}

bool shim_is_target_intrinsic(LLVMValueRef function) {
  return unwrap<Function>(function)->isTargetIntrinsic();
}

bool shim_variable_has_attribute(LLVMValueRef global, const char *name) {
  return unwrap<GlobalVariable>(global)->hasAttribute(name);
}

void shim_add_variable_attribute(LLVMValueRef global, const char *name) {
  unwrap<GlobalVariable>(global)->addAttribute(name);
}

bool shim_can_speculate(LLVMValueRef instruction) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(instruction));
}

LLVMValueRef shim_strip_constant_offsets(LLVMModuleRef module, LLVMValueRef pointer,
                                         int64_t *offset) {
  APInt sum(64, 0);
  Value *base = unwrap(pointer)->stripAndAccumulateConstantOffsets(unwrap(module)->getDataLayout(),
                                                                   sum, true);
  *offset = sum.getSExtValue();
  return wrap(base);
}

int64_t shim_element_offsets(LLVMValueRef element, void (*term)(void *, LLVMValueRef, int64_t),
                             void *context) {
  auto *instruction = unwrap<GetElementPtrInst>(element);
  SmallMapVector<Value *, APInt, 4> indices;
  APInt constant(64, 0);
  instruction->collectOffset(instruction->getDataLayout(), 64, indices, constant);
  for (auto &[index, scale] : indices)
    term(context, wrap(index), scale.getSExtValue());
  return constant.getSExtValue();
}

LLVMValueRef shim_inserted_value(LLVMValueRef aggregate, unsigned field) {
  return wrap(FindInsertedValue(unwrap(aggregate), {field}));
}

LLVMValueRef shim_extracted_value(LLVMValueRef extraction) {
  auto *read = unwrap<ExtractValueInst>(extraction);
  return wrap(FindInsertedValue(read->getAggregateOperand(), read->getIndices()));
}

char *shim_demangle(const char *symbol) {
  return strdup(demangle(symbol).c_str());
}

LLVMBasicBlockRef shim_split_block(LLVMValueRef instruction) {
  auto *position = unwrap<Instruction>(instruction);
  return wrap(position->getParent()->splitBasicBlock(position));
}

LLVMBasicBlockRef shim_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return wrap(SplitBlockPredecessors(unwrap(to), {unwrap(from)}, ""));
}

void shim_replace_predecessor(LLVMBasicBlockRef block, LLVMBasicBlockRef old,
                              LLVMBasicBlockRef replacement) {
  unwrap(block)->replacePhiUsesWith(unwrap(old), unwrap(replacement));
}

void shim_move_before(LLVMValueRef instruction, LLVMValueRef position) {
  unwrap<Instruction>(instruction)->moveBefore(unwrap<Instruction>(position)->getIterator());
}

void shim_detach(LLVMValueRef instruction) {
  auto *leaving = unwrap<Instruction>(instruction);
  if (!leaving->getType()->isVoidTy())
    leaving->replaceAllUsesWith(PoisonValue::get(leaving->getType()));
  leaving->removeFromParent();
  leaving->dropAllReferences();
}

void shim_invoke_to_call(LLVMValueRef invoke) {
  changeToCall(unwrap<InvokeInst>(invoke));
}

void shim_remove_unreachable(LLVMValueRef function) {
  EliminateUnreachableBlocks(*unwrap<Function>(function));
}

void shim_expand_constants(LLVMValueRef global, LLVMValueRef function) {
  convertUsersOfConstantsToInstructions({unwrap<Constant>(global)},
                                        function ? unwrap<Function>(function) : nullptr);
}

void shim_set_callee(LLVMValueRef call, LLVMValueRef callee) {
  unwrap<CallBase>(call)->setCalledOperand(unwrap(callee));
}

bool shim_inline(LLVMValueRef call) {
  InlineFunctionInfo info;
  auto *site = unwrap<CallBase>(call);
  Function *callee = site->getCalledFunction();
  if (callee && callee->isVarArg() && !isInlineViable(*callee).isSuccess())
    return false;
  return InlineFunction(*site, info).isSuccess();
}

void shim_lower_atomic(LLVMValueRef instruction) {
  if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(instruction)))
    lowerAtomicRMWInst(update);
  else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(unwrap(instruction)))
    lowerAtomicCmpXchgInst(exchange);
  else if (auto *load = dyn_cast<LoadInst>(unwrap(instruction)))
    load->setAtomic(AtomicOrdering::NotAtomic);
  else
    unwrap<StoreInst>(instruction)->setAtomic(AtomicOrdering::NotAtomic);
}

void shim_forbid_contraction(LLVMValueRef instruction) {
  unwrap<Instruction>(instruction)->setHasAllowContract(false);
}

void shim_copy_attributes(LLVMValueRef to_function, LLVMValueRef from_function) {
  unwrap<Function>(to_function)->copyAttributesFrom(unwrap<Function>(from_function));
}

bool shim_has_no_signed_wrap(LLVMValueRef truncation) {
  return unwrap<TruncInst>(truncation)->hasNoSignedWrap();
}

void shim_set_no_signed_wrap(LLVMValueRef truncation) {
  unwrap<TruncInst>(truncation)->setHasNoSignedWrap(true);
}

void shim_drop_constant_uses(LLVMValueRef symbol) {
  unwrap(symbol)->replaceUsesWithIf(Constant::getNullValue(unwrap(symbol)->getType()),
                                    [](Use &use) { return isa<Constant>(use.getUser()); });
}

void shim_delete_body(LLVMValueRef function) {
  unwrap<Function>(function)->deleteBody();
  unwrap<Function>(function)->setComdat(nullptr);
}

void shim_set_memory_effects(LLVMValueRef function_or_call, bool hidden_state) {
  const MemoryEffects effects =
      hidden_state ? MemoryEffects::inaccessibleMemOnly() : MemoryEffects::none();
  if (auto *function = dyn_cast<Function>(unwrap(function_or_call)))
    function->setMemoryEffects(effects);
  else
    unwrap<CallBase>(function_or_call)->setMemoryEffects(effects);
}

void shim_keep_only_lines(LLVMModuleRef module) {
  stripNonLineTableDebugInfo(*unwrap(module));
  for (DICompileUnit *unit : unwrap(module)->debug_compile_units()) {
    auto *directives = DICompileUnit::getDistinct(
        unit->getContext(), unit->getSourceLanguage(), unit->getFile(), unit->getProducer(), true,
        "", 0, "", DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr, nullptr,
        0, false, false, DICompileUnit::DebugNameTableKind::None, false, "", "");
    for (Function &function : *unwrap(module))
      if (function.isDeclaration())
        function.setSubprogram(nullptr);
    // Inlined functions have subprograms too.
    DebugInfoFinder finder;
    finder.processModule(*unwrap(module));
    for (DISubprogram *subprogram : finder.subprograms())
      if (subprogram->getUnit())
        subprogram->replaceUnit(directives);
    unwrap(module)->getNamedMetadata("llvm.dbg.cu")->setOperand(0, directives);
    break;
  }
}

LLVMMetadataRef shim_distinct_node(LLVMContextRef context, LLVMMetadataRef property) {
  if (!property)
    return wrap(MDNode::getDistinct(*unwrap(context), {}));
  MDNode *node = MDNode::getDistinct(*unwrap(context), {nullptr, unwrap(property)});
  node->replaceOperandWith(0, node);
  return wrap(node);
}

void shim_use_init_array(LLVMTargetMachineRef machine) {
  reinterpret_cast<TargetMachine *>(machine)->Options.UseInitArray = true;
}

namespace {
struct ForeignPass : PassInfoMixin<ForeignPass> {
  explicit ForeignPass(void (*pass)(LLVMModuleRef)) : pass(pass) {}
  PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*unused*/) const {
    pass(wrap(&module));
    return PreservedAnalyses::none();
  }
  static bool isRequired() {
    return true;
  }
  void (*pass)(LLVMModuleRef);
};
} // namespace

void shim_run_first(void *pass_builder, void (*pass)(LLVMModuleRef)) {
  static_cast<PassBuilder *>(pass_builder)
      ->registerPipelineStartEPCallback([pass](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(ForeignPass(pass));
      });
}

void shim_run_last(void *pass_builder, void (*pass)(LLVMModuleRef)) {
  static_cast<PassBuilder *>(pass_builder)
      ->registerOptimizerLastEPCallback(
          [pass](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
            passes.addPass(ForeignPass(pass));
          });
}

void shim_drop_module_flags(LLVMModuleRef module) {
  if (NamedMDNode *flags = unwrap(module)->getModuleFlagsMetadata())
    flags->eraseFromParent();
}

LLVMValueRef shim_extract(LLVMBasicBlockRef *blocks, size_t count, unsigned *outputs) {
  SmallVector<BasicBlock *> list;
  for (size_t i = 0; i < count; i++)
    list.push_back(unwrap(blocks[i]));
  // The cache serves to sink allocas, which the caller has done. An empty one spares a scan of the
  // whole function.
  const std::unique_ptr<Function> empty(
      Function::Create(list[0]->getParent()->getFunctionType(), Function::ExternalLinkage));
  const CodeExtractorAnalysisCache cache(*empty);
  CodeExtractor extractor(list, nullptr, false, nullptr, nullptr, nullptr, false, true);
  SetVector<Value *> inputs, results;
  Function *function = extractor.extractCodeRegion(cache, inputs, results);
  *outputs = results.size();
  return function ? wrap(function->user_back()) : nullptr;
}

ShimClone *shim_clone_function(LLVMValueRef function) {
  auto *clone = new ShimClone;
  Function *copy = CloneFunction(unwrap<Function>(function), clone->map);
  clone->map[unwrap(function)] = copy;
  return clone;
}

LLVMValueRef shim_cloned(ShimClone *clone, LLVMValueRef original) {
  Value *copy = original ? clone->map.lookup(unwrap(original)) : nullptr;
  return copy ? wrap(copy) : original;
}

void shim_drop_clone_map(ShimClone *clone) {
  delete clone;
}

static ShimVariable describe_variable(const DIVariable *variable, Value *value) {
  ShimVariable result = {};
  result.node = wrap(variable);
  result.type = wrap(variable->getType());
  result.value = wrap(value);
  result.name = variable->getName().data();
  result.name_length = variable->getName().size();
  result.line = variable->getLine();
  result.local = isa_and_nonnull<DILocalScope>(variable->getScope());
  return result;
}

void shim_visit_variables(LLVMValueRef owner, void (*visit)(void *, const ShimVariable *),
                          void *context) {
  if (auto *global = dyn_cast<GlobalVariable>(unwrap(owner))) {
    SmallVector<DIGlobalVariableExpression *> expressions;
    global->getDebugInfo(expressions);
    for (const auto *expression : expressions) {
      ShimVariable variable = describe_variable(expression->getVariable(), global);
      expression->getExpression()->extractIfOffset(variable.offset);
      variable.declared = true;
      visit(context, &variable);
    }
    return;
  }
  for (BasicBlock &block : *unwrap<Function>(owner))
    for (Instruction &instruction : block)
      for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.getNumVariableLocationOps() != 1 || record.isKillLocation())
          continue;
        ShimVariable variable =
            describe_variable(record.getVariable(), record.getVariableLocationOp(0));
        variable.declared = record.isDbgDeclare();
        variable.operations = record.getExpression()->getElements().data();
        variable.operation_count = record.getExpression()->getNumElements();
        variable.position = wrap(&instruction);
        variable.is_argument = record.getVariable()->isParameter();
        visit(context, &variable);
      }
}

ShimType shim_describe_type(LLVMMetadataRef type) {
  ShimType result = {};
  const auto *node = dyn_cast_or_null<DIType>(unwrap(type));
  if (!node)
    return result;
  result.tag = node->getTag();
  result.name = node->getName().data();
  result.name_length = node->getName().size();
  result.bits = node->getSizeInBits();
  result.offset_bits = node->getOffsetInBits();
  result.is_static = node->isStaticMember();
  result.is_bit_field = node->isBitField();
  if (const auto *basic = dyn_cast<DIBasicType>(node))
    result.encoding = basic->getEncoding();
  if (const auto *derived = dyn_cast<DIDerivedType>(node))
    result.base = wrap(derived->getBaseType());
  if (const auto *string = dyn_cast<DIStringType>(node)) {
    result.has_descriptor = string->getStringLocationExp() != nullptr;
    if (string->getEncoding() == dwarf::DW_ATE_ASCII)
      result.length = wrap(string->getStringLength());
    result.encoding = string->getEncoding();
  }
  if (const auto *composite = dyn_cast<DICompositeType>(node)) {
    result.base = wrap(composite->getBaseType());
    result.element_count = composite->getElements().size();
    result.has_descriptor = composite->getRawDataLocation() != nullptr;
    result.is_allocatable = composite->getRawAllocated() != nullptr;
  }
  return result;
}

LLVMMetadataRef shim_type_element(LLVMMetadataRef type, unsigned index) {
  DINode *element = unwrap<DICompositeType>(type)->getElements()[index];
  return isa_and_nonnull<DIDerivedType, DISubrange>(element) ? wrap(element) : nullptr;
}

static ShimBound describe_bound(DISubrange::BoundType bound) {
  ShimBound result = {};
  if (const auto *constant = dyn_cast_if_present<ConstantInt *>(bound)) {
    result.is_constant = true;
    result.constant = constant->getSExtValue();
  }
  result.variable = wrap(dyn_cast_if_present<DIVariable *>(bound));
  result.is_expression = isa_and_present<DIExpression *>(bound);
  return result;
}

ShimBound shim_subrange_count(LLVMMetadataRef subrange) {
  return describe_bound(unwrap<DISubrange>(subrange)->getCount());
}

ShimBound shim_subrange_lower(LLVMMetadataRef subrange) {
  return describe_bound(unwrap<DISubrange>(subrange)->getLowerBound());
}

const char *shim_subprogram_name(LLVMMetadataRef subprogram, size_t *length) {
  const StringRef name = unwrap<DISubprogram>(subprogram)->getName();
  *length = name.size();
  return name.data();
}

LLVMMetadataRef shim_scope_subprogram(LLVMMetadataRef scope) {
  return wrap(unwrap<DILocalScope>(scope)->getSubprogram());
}
