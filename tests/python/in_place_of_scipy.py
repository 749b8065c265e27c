"""A pytest plugin that puts gpublur's filters in place of SciPy's, for SciPy's own tests."""

import gpublur.ndimage
import scipy.ndimage
from scipy._lib._array_api import xp_capabilities_table

for name in gpublur.ndimage.__all__:
    own = getattr(gpublur.ndimage, name)
    xp_capabilities_table[own] = xp_capabilities_table[getattr(scipy.ndimage, name)]
    setattr(scipy.ndimage, name, own)
