"""Driving a model and its contracts together, and comparing them."""
