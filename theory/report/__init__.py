"""Terminal output, the ledger, the page and the plots. Reads results and computes none."""
