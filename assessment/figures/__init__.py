"""One description of each figure and table, from which both the pages and the report draw."""
