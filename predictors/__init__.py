"""Built-in baselines. `methods/` holds plain modules; the rest runs them offline or on a site."""
