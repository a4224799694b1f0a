"""What `gpface watch` writes: visits, counts by interval and a report. It needs no extra."""
