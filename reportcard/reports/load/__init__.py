"""What a load test found: figures and verdicts for each stage, and the rate that the app holds."""
