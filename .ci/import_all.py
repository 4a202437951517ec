"""Imports every module of some packages.

python .ci/import_all.py PACKAGE...

Before 3.14, Python evaluates annotations as it imports, so this finds a name in one that is not defined yet.
"""

import importlib
import pkgutil
import platform
import sys
from unittest.mock import MagicMock

if __name__ == "__main__":
    # PyCUDA loads only where there is a driver. The modules that use it must be imported all the same.
    sys.modules["pycuda"] = MagicMock()
    for name in sys.argv[1:]:
        package = importlib.import_module(name)
        modules = [module.name for module in pkgutil.walk_packages(package.__path__, f"{name}.")]
        for module in modules:
            importlib.import_module(module)
        print(f"Python {platform.python_version()} imports the {len(modules)} modules of {name}.")
