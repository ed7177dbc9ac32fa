"""Whether a linear regression meets the assumptions of its tests."""
