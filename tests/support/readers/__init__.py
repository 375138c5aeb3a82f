"""Other engines read hudijoin's tables, and their rows are compared with MySQL's."""
