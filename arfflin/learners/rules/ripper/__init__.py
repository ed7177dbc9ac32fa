"""The parts of RIPPER (Cohen, 1995): one rule, the length of a description, and a rule set."""
