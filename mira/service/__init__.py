"""The HTTP API and its queue. `mira view` is the same application without the routes that write."""
