"""The checks that every recommender must pass, ours or a plug-in, and their made-up catalogs."""

from critiquing.contract.recommenders import check_recommender

__all__ = ["check_recommender"]
