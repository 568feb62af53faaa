"""lit's shell format, except that a test which had to leave out a step is not called passed."""

from typing import Any

import lit.formats
import lit.Test


class Format(lit.formats.ShTest):
    """What such a test did run can still fail it."""

    def execute(self, test: Any, lit_config: Any) -> Any:
        result = super().execute(test, lit_config)
        if result.code == lit.Test.PASS and "skipped for lack of" in result.output:
            result.code = lit.Test.UNSUPPORTED
        return result
