import sys

from numba.core.dispatcher import Dispatcher


def loaded_kernels():
    """Every kernel in the modules imported so far, by a name such as `mixture.learn`."""
    modules = [module for name, module in sys.modules.items() if name.startswith("edge.")]
    return {
        f"{each.__module__.rpartition('.')[2]}.{each.__name__}": each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, Dispatcher) and not each.targetoptions.get("forceinline")
    }
