"""Devices, contexts, streams, events, memory and callbacks: the aclrt calls."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, SupportsIndex

from acl import _native, _raw, _support
from acl._rt import *


def launch_callback(
    function: Callable[[Any], object],
    user_list: Any,
    block_type: SupportsIndex,
    stream: SupportsIndex,
    /,
) -> int:
    """The subscribed thread runs `function(user_list)` inside process_report."""
    _support.check_callable(function)
    return _support.with_callback(
        lambda *_: function(user_list),
        lambda key: _raw.aclrtLaunchCallback(_native.ON_REPORT, key, block_type, stream),
    )


def set_exception_info_callback(function: Callable[[int], object] | None = None, /) -> int:
    if function is None:
        _native.pending.pop(0, None)
        return _raw.aclrtSetExceptionInfoCallback(0)
    _support.check_callable(function)
    _native.pending[0] = lambda info, _: function(info)
    return _raw.aclrtSetExceptionInfoCallback(_native.ON_EXCEPTION)


if not TYPE_CHECKING:
    __getattr__ = _support.unsupported(__name__)
