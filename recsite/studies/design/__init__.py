"""What a study is to be, before anyone takes part."""
