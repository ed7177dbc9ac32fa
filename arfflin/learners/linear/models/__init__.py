"""The models that the linear learners return, with their texts and notes."""
