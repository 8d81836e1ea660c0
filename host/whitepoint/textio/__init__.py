"""Text, numbers, tables and safe output. Knows no colour."""
