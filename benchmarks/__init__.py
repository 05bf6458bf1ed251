"""Long studies, each run as `python -m benchmarks.NAME`. They print Markdown."""
