"""The examples customers.py and customers.sql, under random changes and kills."""
