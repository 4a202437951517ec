"""Opens data in the forms that people have it: trees, tables, plain text, and folders or zips of them."""
