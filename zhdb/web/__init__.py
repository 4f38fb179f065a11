"""`serve`: the web app and its HTTP API. They show what the verbs return, and hold no logic."""
