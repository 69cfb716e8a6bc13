"""Generated requests get no server error, and no reply outside the description."""

import os

import hypothesis
import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.recsite.embedding.owners import Caller, owner_token

EXAMPLES = int(os.environ.get("RECSITE_API_EXAMPLES", 12))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.django_db(transaction=True)
def test_replies_keep_to_the_description(catalog):
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler())
    token, succeeded = owner_token(catalog), set()
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        caller = Caller()
        known = {"slug": "cams", "key": caller.key, "sku": "c1", "number": 1}
        secret = caller.token if "/visits" in operation.path else token
        modes = [
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        ]

        @hypothesis.given(case=hypothesis.strategies.one_of(modes))
        @hypothesis.settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        def check(known, secret, case):
            case.path_parameters = {name: known[name] for name in case.path_parameters or {}}
            if "/reviews" in case.path and isinstance(case.query, dict):
                case.query["product"] = "c1"
            response = case.call(
                headers={"Authorization": f"Bearer {secret}", "Accept-Encoding": "identity"}
            )
            case.validate_response(response, checks=CHECKS)
            if response.status_code < 300:
                succeeded.add(case.operation.label)

        check(known, secret)
    assert len(succeeded) >= len(operations) - 5  # or it would have checked only refusals
