"""What `Runner` is made of: receipts, the local pool, progress, and submission to clusters."""
