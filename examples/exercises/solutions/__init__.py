"""A solution to each exercise. Leave this folder out of what the class gets."""
