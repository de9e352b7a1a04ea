import sys

from numba.core.dispatcher import Dispatcher


def loaded_kernels():
    """Every kernel imported so far, by a name such as `tracking.blobs._measure`."""
    modules = [module for name, module in sys.modules.items() if name.startswith("edge.")]
    return {
        f"{each.__module__.removeprefix('edge.')}.{each.__name__}": each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, Dispatcher) and not each.targetoptions.get("forceinline")
    }
