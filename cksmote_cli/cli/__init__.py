"""The command line. Heavy libraries are imported inside commands, so help and typos answer at once."""
