import shutil

from support.npm import REPOSITORY
from support.project import node


def test_the_examples_do_what_the_manual_says(project):
    for name in ("library", "tree-shaking"):
        shutil.copytree(REPOSITORY / "examples" / name, project.root / name)
    project.build("//...")

    library = project.output("//library:money", ".cjs")
    script = "const m = require(process.argv[1]); `${m.version} ${m.formatPrice(250, 'EUR')}`"
    assert node("-p", script, library) == "1.0.0 2.50 EUR\n"
    assert "toCents" not in library.read_text()

    assert project.execute("//tree-shaking:base", "//tree-shaking:business") == "[shaken] HELLO\n"
    assert "toLowerCase" not in project.output("//tree-shaking:business").read_text()
