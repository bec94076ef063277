import pytest


@pytest.fixture(params=[pytest.param("revm", marks=pytest.mark.revm), "py-evm"])
def name(request):
    """Of each engine."""
    return request.param
