"""Behind `outskirts stream`: bytes to lines, lines to records, records to verdicts."""
