"""A bag as tables: one a topic, with a row a message and a column a value."""
