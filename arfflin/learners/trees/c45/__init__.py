"""The parts of Quinlan's C4.5, which J48 and PART share. They work on many nodes at once."""
