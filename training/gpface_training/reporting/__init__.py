"""What every table, chart and HTML report is made of. It needs no extra."""
