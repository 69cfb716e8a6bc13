"""Typed words: a need to limits, priorities and topics, and a question to what reviews say."""
