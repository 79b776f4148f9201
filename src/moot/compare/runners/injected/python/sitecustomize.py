"""Hooks pytest and unittest when they are imported. It runs in the project's Python, from 3.7."""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False  # Importing typing would slow the start of every Python.
if TYPE_CHECKING:
    from typing import Any

HERE = __file__.rpartition("sitecustomize")[0][:-1]
HOOKS = {"_pytest.config": "moot_pytest", "unittest": "moot_unittest"}


class Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.startswith("moot_"):
            return PathFinder.find_spec(name, [HERE])
        spec: Any = PathFinder.find_spec(name, path) if name in HOOKS else None
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_hook(module: Any) -> None:
            del spec.loader.exec_module
            execute(module)
            importlib.import_module(HOOKS[name]).install(module)

        spec.loader.exec_module = execute_and_hook
        return spec


sys.meta_path.insert(0, Finder())
sys.path[:] = [entry for entry in sys.path if entry != HERE]
# This file hides the project's or the system's own.
if PathFinder.find_spec("sitecustomize"):
    _this = sys.modules.pop("sitecustomize")
    importlib.import_module("sitecustomize")
