"""Claims, parameter spaces, the search and its verdicts. Knows no paper and no model."""
