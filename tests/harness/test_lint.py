# SPDX-License-Identifier: GPL-2.0-or-later
"""Each linter finds a fault planted for it alone, in a small project that is otherwise clean."""

import shutil
import subprocess

import pytest

from support.paths import ROOT

pytestmark = pytest.mark.full

MACHINERY = ["Makefile", "tests/build.mk", "tests/vm/guest/setup", "debian/build.mk"]
MACHINERY += ["ncr/build.mk", "ncr/kbuild.mk"]
CONFIGURATION = [".clang-tidy", ".mypy.ini", ".ruff.toml"]
SOURCES = {
    "ncr/Kbuild": "obj-m := ncr.o\nncr-y := main.o\n",
    "ncr/main.c": """\
// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

static int __init start(void)
{
\treturn 0;
}
module_init(start);

MODULE_DESCRIPTION("Clean");
MODULE_LICENSE("GPL");
""",
    "ncr/base/request.h": "/* SPDX-License-Identifier: GPL-2.0-only */\n",
    "ncr/key/key.h": "/* SPDX-License-Identifier: GPL-2.0-only */\n",
    "lib/build.mk": "C_SOURCES += lib/main.c\n",
    "lib/main.c": "#include <stdlib.h>\n\nint main(void)\n{\n\treturn 0;\n}\n",
    "lib/script": "#!/bin/sh\ntrue\n",
    "lib/tool.py": "def answer() -> int:\n    return 0\n",
}

# The target, the file, its clean text, the fault, and what the linter says.
FAULTS = {
    "W=1": ("kernel", "ncr/main.c", "return 0;", "int a;\n\n\ta = 1;\n\treturn 0;", "but not used"),
    "sparse": ("kernel", "ncr/main.c", "return 0;", "return cpu_to_be32(1);", "restricted __be32"),
    "checkpatch": ("kernel", "ncr/main.c", "return 0;", "return 1-1;", "SPACING"),
    "gcc": ("c", "lib/main.c", "return 0;", "int a;\nreturn 0;", "unused-variable"),
    "clang-tidy": ("c", "lib/main.c", "return 0;", 'return atoi("0");', "cert-err34-c"),
    "unlisted": ("c", "lib/build.mk", "lib/main.c", "", "no build.mk adds"),
    "layers": ("layers", "ncr/base/request.h", "*/", '*/\n#include "key/key.h"', "not in a layer"),
    "shellcheck": ("shell", "lib/script", "true", "ls $1", "SC2086"),
    "ruff": ("python", "lib/tool.py", "def", "import os\n\n\ndef", "F401"),
    "mypy": ("python", "lib/tool.py", "return 0", 'return "0"', "return-value"),
}


def make(project, target):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(["make", target], cwd=project, text=True, check=False, **pipes)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    for folder in "debian/depends", "tests/lint":
        shutil.copytree(ROOT / folder, project / folder)
    copies = {name: (ROOT / name).read_text() for name in MACHINERY + CONFIGURATION}
    for name, text in (copies | SOURCES).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    return project


@pytest.mark.parametrize("linter", FAULTS)
def test_planted_fault_fails_until_it_is_mended(project, linter):
    target, name, clean, fault, message = FAULTS[linter]
    (project / name).write_text(SOURCES[name].replace(clean, fault))
    results = [make(project, f"lint-{target}") for _ in range(2)]
    (project / name).write_text(SOURCES[name])
    for result in results:
        assert result.returncode == 2
        assert message in result.stdout

    mended = make(project, f"lint-{target}")
    assert mended.returncode == 0, mended.stdout
