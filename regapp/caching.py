"""functools.cached_property as it is from Python 3.12 on, without a lock.

In 3.11 one lock serves every instance of a class. A background job that held it while giving way to a more urgent
one, which then needed the same property, would wait for ever.
"""

import functools
from contextlib import nullcontext
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: TID251
        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()
