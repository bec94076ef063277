"""Errors of the compiler and the engines. Each carries one message fit to show as it is."""


class BuildError(Exception):
    """The contracts could not be compiled, or the tools to compile them are missing."""


class EngineError(Exception):
    """An engine is missing, was misused or broke. It says nothing about the contracts."""
