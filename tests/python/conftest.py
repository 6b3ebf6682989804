import pytest

pytest.register_assert_rewrite("acl")

import acl  # noqa: E402


@pytest.fixture(autouse=True)
def device():
    """Every test has a current context, and starts with no messages."""
    with acl.open_device():
        acl.message()
        yield
