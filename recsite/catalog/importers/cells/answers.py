"""The ways to write yes and no, in lower case."""

YES = {"yes", "y", "true", "t", "1", "1.0", "x", "✓", "✔"}
YES |= {"ja", "oui", "sí", "si", "sim", "tak", "ano", "да", "есть", "wahr", "vrai", "verdadero"}
NO = {"no", "n", "false", "f", "0", "0.0", "✗", "✘"}
NO |= {"nein", "non", "não", "nee", "nej", "nie", "ne", "нет", "falsch", "faux", "falso"}
