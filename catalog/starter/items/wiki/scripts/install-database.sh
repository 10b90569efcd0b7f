#!/bin/bash
# Installs MariaDB on Debian. The security groups decide who can reach it.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

# MariaDB would take this folder of a fresh disk for a database.
rmdir /var/lib/mysql/lost+found 2>/dev/null || true
apt-get -q update
apt-get -qy -o DPkg::Lock::Timeout=300 install mariadb-server
printf '[mysqld]\nbind-address = 0.0.0.0\n' >/etc/mysql/mariadb.conf.d/90-wiki.cnf
systemctl restart mariadb
