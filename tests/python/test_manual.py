"""The manual's examples run as shown, its links resolve, and it gives codes by name."""

import re
import shlex

import pytest
from library import BUILD, ROOT
from models import make_model, tensor
from onnx.helper import make_node
from programs import PYTHON, SANITIZERS, run, succeed

import onnx

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w+)\n(.*?)^```", re.M | re.S)


def blocks(page):
    found = BLOCK.findall(page.read_text())
    return [(language, text) for skipped, language, text in found if not skipped]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    root = tmp_path_factory.mktemp("installation")
    succeed("cmake", "--install", BUILD, "--prefix", root)
    return root


def save_net(path):
    nodes = [make_node("GlobalAveragePool", ["image"], ["pooled"], "pool")]
    nodes += [make_node("Flatten", ["pooled"], ["means"], "flatten")]
    onnx.save(make_model(nodes, [tensor("image", [1, 3, 224, 224])], ["means"]), path)


@each([page for page in PAGES if "console" in dict(blocks(page))])
def test_the_examples_print_what_is_shown(page, installation, tmp_path):
    """In what is shown, "..." stands for any text."""
    save_net(tmp_path / "net.onnx")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    prelude = (
        f'. "{installation}/set_env.sh"; exec 2>&1; python() {{ {shlex.join(PYTHON)} "$@"; }}\n'
    )
    if SANITIZERS:
        prelude += f'cc() {{ command cc -fsanitize={SANITIZERS} "$@"; }}\n'
    for language, text in blocks(page):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            (tmp_path / name[1]).write_text(text)
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
        for command, shown in steps if language == "console" else []:
            # The examples are kept short, and leave their objects to the exit.
            process = run(
                "sh", "-c", prelude + command, cwd=tmp_path, ASAN_OPTIONS="detect_leaks=0"
            )
            pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", shown, flags=re.M)))
            assert process.returncode == 0, f"{command}\n{process.stdout}"
            assert re.fullmatch(pattern, process.stdout, re.S), f"{command}\n{process.stdout}"


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


@each([page for page in PAGES if page.name != "speed.md"])
def test_codes_are_shown_by_name(page):
    assert re.findall(r"(?<![\d,.])\b[1235]\d{5}\b", prose(page)) == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each([*PAGES, *ROOT.glob("examples/**/README.md")])
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
