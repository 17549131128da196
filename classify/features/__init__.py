"""What the kernel terms compare: vectors for words, and sets of strings for pairs."""
