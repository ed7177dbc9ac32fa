"""Models and algorithms that the learners share. No learner is registered here."""
