"""The acl module in processes of its own: import, exit, findings, and the pytest plug-in."""

import re

import pytest
from library import BUILD
from programs import PYTHON, run, succeed

each = pytest.mark.parametrize


def script(folder, text, **variables):
    (folder / "user.py").write_text(text)
    return run(*PYTHON, "user.py", cwd=folder, **variables)


def test_importing_starts_nothing_so_children_can_fork(tmp_path):
    text = """import acl, os, sys
assert "numpy" not in sys.modules and len(os.listdir("/proc/self/task")) == 1
for _ in range(2):
    if os.fork() == 0:
        os._exit(acl.init() or acl.rt.set_device(0) or acl.rt.synchronize_stream(0) or 7)
    print(os.waitstatus_to_exitcode(os.wait()[1]))"""
    assert script(tmp_path, text).stdout == "7\n7\n"


def test_calls_work_in_del_at_shutdown_while_a_thread_waits_for_callbacks(tmp_path):
    text = """import acl, os
def serve(args):
    acl.rt.set_context(args[0])
    while True:
        acl.rt.process_report(1)
class Resource:
    def __init__(self):
        acl.init()
        self.context, _ = acl.rt.create_context(0)
        self.stream, _ = acl.rt.create_stream()
        self.thread, _ = acl.util.start_thread(serve, [self.context])
        acl.rt.subscribe_report(self.thread, self.stream)
    def __del__(self, write=os.write):
        codes = [acl.rt.launch_callback(print, [], 1, self.stream)]
        codes += [acl.rt.synchronize_stream(self.stream), acl.rt.destroy_stream(self.stream)]
        codes += [acl.rt.destroy_context(self.context), acl.finalize()]
        write(1, repr(codes).encode())
resource = Resource()
"""
    # The thread's globals must not be the script's, or they would keep the resource for ever.
    (tmp_path / "helper.py").write_text(text.removesuffix("resource = Resource()\n"))
    process = script(tmp_path, "import helper\nresource = helper.Resource()")
    # The thread skips the callback or, if Python has already ended the thread, it is dropped.
    assert process.returncode == 0 and re.fullmatch(r"\[0, (0|107012), 0, 0, 0\]", process.stdout)


def test_the_log_has_the_callers_line_and_takes_no_format(tmp_path):
    process = script(tmp_path, "import acl\ndef f():\n    acl.app_log(3, '100%s %n')\nf()")
    assert re.search(r"user\.py:3.*100%s %n", process.stderr)


MISTAKES = """import acl
acl.init(), acl.rt.set_device(0)
def read(ptr):
    try:
        acl.util.ptr_to_bytes(ptr, 8)
    except ValueError:
        print("refused")
device, _ = acl.rt.malloc(8, 0)
read(device)
host, _ = acl.rt.malloc_host(8)
acl.rt.memset(device, 8, 0, 8)
acl.rt.memcpy_async(host, 8, device, 8, 2, 0)
read(host)
acl.rt.synchronize_stream(0)
acl.rt.free(device)
acl.rt.free(device)
acl.rt.free(device)
acl.rt.free_host(host)
read(host)
"""


def test_findings_name_the_python_line(tmp_path):
    process = script(tmp_path, MISTAKES, SOFTACL_CHECK="1")
    assert process.returncode == 66 and process.stdout == "refused\n" * 2
    found = re.findall(r"check\[(.*?)\].*\n +at: (\S+) \(.*user\.py:(\d+)\)", process.stderr)
    assert found == [
        ("host-access", "read", "5"),
        ("missing-sync", "read", "5"),
        ("use-after-free", "<module>", "16"),
        ("use-after-free", "<module>", "17"),
        ("use-after-free", "read", "5"),
    ]
    assert re.search(r"block: .*user\.py:8\)", process.stderr)
    assert re.search(r"freed by: .*user\.py:15\)", process.stderr)


TESTS = """import acl; acl.init()
def test_right():
    assert acl.rt.set_device(0) == 0
def test_wrong():
    acl.rt.set_device(0)
    ptr, _ = acl.rt.malloc(8, 0)
    acl.rt.free(ptr), acl.rt.free(ptr)
def test_again():
    test_wrong()
def test_after():
    assert acl.rt.free(acl.rt.malloc(8, 0)[0]) == 0 if acl.rt.set_device(0) == 0 else 0
"""


@each("options", ["", "-n 1"])
def test_the_plug_in_fails_the_test_that_caused_a_finding(options, tmp_path):
    (tmp_path / "test_user.py").write_text(TESTS)
    process = run(*PYTHON, "-m", "pytest", "--softacl-check", *options.split(), cwd=tmp_path)
    assert process.returncode == 1 and "2 failed, 2 passed" in process.stdout
    assert re.findall(r"FAILED \S+::(\w+)", process.stdout) == ["test_wrong", "test_again"]
    assert re.search(r"check\[use-after-free\].*\n +at: test_wrong \(.*:7\)", process.stdout)


def test_the_plug_in_is_off_by_default_and_sees_findings_outside_tests(tmp_path):
    (tmp_path / "test_user.py").write_text(TESTS.split("def test_again")[0] + "test_wrong()")
    command = *PYTHON, "-m", "pytest", "-k", "right"
    succeed(*command, cwd=tmp_path)
    process = run(*command, "--softacl-check", cwd=tmp_path)
    assert process.returncode == 1 and "findings outside the tests" in process.stdout


@each("path", ["$PYTHONPATH", "$0/pyACL/python/site-packages/acl"])
def test_an_installation_has_the_module(path, tmp_path):
    succeed("cmake", "--install", BUILD, "--prefix", tmp_path)
    code = "import acl; print(acl.init(), acl.rt.get_device_count(), acl.util.__file__)"
    shell = f'. "$0/set_env.sh" && PYTHONPATH="{path}" "$@"'
    process = succeed("sh", "-c", shell, tmp_path, *PYTHON, "-c", code, PYTHONPATH="")
    assert process.stdout.startswith(f"0 (1, 0) {tmp_path}")
