// What is done to nests after they are scheduled.
#include "middle/loops/nest.h"

Nest *nests_cloned(Nest *nests, ShimClone *clone) {
  Nest *copies = NULL;
  FOR_EACH (nest, nests) {
    Value *counters = NULL;
    FOR_EACH (counter, nest.counters)
      arrput(counters, shim_cloned(clone, counter));
    nest.share = shim_cloned(clone, nest.share);
    nest.counters = counters;
    arrput(copies, nest);
  }
  return copies;
}

void fold_resolve(Value fold) {
  ir_before(fold);
  ir_replace(fold, reduction_apply(LLVMGetOperand(fold, FOLD_CODE), LLVMGetOperand(fold, FOLD_OLD),
                                   LLVMGetOperand(fold, FOLD_PART)));
}
