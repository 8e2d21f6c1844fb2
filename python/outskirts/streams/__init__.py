"""Behind `outskirts stream`: the warm-up, answering and learning, and checkpoints."""
