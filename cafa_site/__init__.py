"""The site's settings and entry points. Nothing is imported here: `cafa score` needs no Django."""
