import pytest

from mira.backends.composer import Composer
from mira.testing import BackendContract


class TestContract(BackendContract):
    @pytest.fixture
    def backend(self):
        return Composer()
