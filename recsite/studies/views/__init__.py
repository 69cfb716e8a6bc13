"""Pages: `entrance` and `participant` for those who take part, the rest for researchers."""
