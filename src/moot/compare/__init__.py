"""Candidates and tests to a matrix, and the matrix to standings. It knows nothing of seats."""
