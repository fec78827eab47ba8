"""What the papers say, and how a statement is judged."""
