"""Reading prose: sentences, values and languages."""
