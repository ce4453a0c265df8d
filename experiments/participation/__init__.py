"""Who answered what: participants, steps, stages and cues."""
