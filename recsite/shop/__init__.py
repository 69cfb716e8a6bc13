"""What a shopper saw and did: the log, and the pages drawn from it."""
