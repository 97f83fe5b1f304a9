"""Python runs this first in each program that a test starts, since conftest.py puts it on their path.

Our libraries make half a million objects as they load, and few of those are garbage. Searching them again and
again, and three more times at the end, would take a third of a short program's time.
"""

import atexit
import gc
import sys

gc.set_threshold(50_000)
atexit.register(gc.freeze)

# Jupyter's jsonschema would load this optional checker of web addresses, which takes seconds.
sys.modules["rfc3987_syntax"] = None
