#!/bin/bash
# Creates the wiki's database and its account, or gives that a new password.
set -euo pipefail

# In hexadecimal, no password can be read as SQL.
hex=$(printf %s "$password" | od -An -v -tx1 | tr -d ' \n')
mariadb <<SQL
CREATE DATABASE IF NOT EXISTS wiki;
SET @statement = CONCAT('CREATE OR REPLACE USER wiki IDENTIFIED BY ', QUOTE(CONVERT(X'$hex' USING utf8mb4)));
EXECUTE IMMEDIATE @statement;
GRANT ALL ON wiki.* TO wiki;
SQL
