"""From what the stages saw to the records of a report."""
