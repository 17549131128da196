"""Arrays in, Gram matrices out."""
