import numpy as np

from explain.pages.obstacles import _freed


def test_freed_products_are_those_that_pass_every_other_test():
    among, *rows = np.random.default_rng(0).random((6, 300)) < 0.7
    tests = {(f"f{number}", "value"): row for number, row in enumerate(rows)}
    freed = _freed(among, tests)
    for facet in [*tests, ("untested", "value")]:
        others = [passes for other, passes in tests.items() if other != facet]
        assert freed(facet) == np.all([among, *others], axis=0).sum() > 0
