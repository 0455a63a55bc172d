"""What `reportcard serve` runs: the receiver, continuous scoring and the dashboard."""
