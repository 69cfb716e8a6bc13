"""The default opinion engine: vocabulary, rules and two small linear models."""
