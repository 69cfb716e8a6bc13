"""Proposing a new kind of product's features: the things that its reviewers often judge."""

from explain.opinions.discovery.domain_file import draft_domain
from explain.opinions.discovery.english import singular
from explain.opinions.discovery.product import UNNAMED
from explain.opinions.discovery.proposals import MOST_REVIEWS, Discovery, ProposedFeature, discover

__all__ = [
    "MOST_REVIEWS",
    "UNNAMED",
    "Discovery",
    "ProposedFeature",
    "discover",
    "draft_domain",
    "singular",
]
