"""Takes nvcc's command line, builds the kernels for the CPU, and writes the library's path in place of a cubin.

The first argument is a folder for the library. Options for g++ follow it, up to `--`.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

split = sys.argv.index("--")
(folder, *options), arguments = sys.argv[1:split], sys.argv[split + 1 :]
source = Path(next(argument for argument in arguments if argument.endswith(".cu")))
kernels = [name for path in source.parent.glob("*.cu") for name in re.findall(r"(?m)^KERNEL (\w+)", path.read_text())]
module = [f'#include "{Path(__file__).with_name("threads.h")}"', f'#include "{source}"']
module += [f"EXPORT({name})" for name in kernels]

handle, library = tempfile.mkstemp(".so", dir=folder)
os.close(handle)
options += [argument for argument in arguments if argument.startswith(("-D", "-std"))]
options += ["-shared", "-fPIC", "-Wl,-Bsymbolic", "-fno-strict-aliasing"]
options += ["-fcf-protection=none"]  # or a jump between fibers would try to unwind a shadow stack
subprocess.run(["g++", *options, "-x", "c++", "-", "-o", library], input="\n".join(module), text=True, check=True)
Path(arguments[arguments.index("-o") + 1]).write_bytes(os.fsencode(library) + b"\0")
