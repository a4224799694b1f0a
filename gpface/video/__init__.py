"""From frames to visits. `watcher.Watcher` joins the parts, for `gpface watch` and the stream."""
