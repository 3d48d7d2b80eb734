"""Lets `multiprocessing` load. Its pools and locks are replaced, so nothing in here is needed."""
