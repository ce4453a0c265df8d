"""Methods for number and probability questions that need no known truths."""
