"""The results of `referee mutate`."""
