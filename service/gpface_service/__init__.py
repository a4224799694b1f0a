"""The HTTP service: routes, limits, metrics and the web page."""
