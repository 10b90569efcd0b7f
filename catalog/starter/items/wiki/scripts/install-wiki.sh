#!/bin/bash
# Installs MediaWiki and Apache on Debian.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

apt-get -q update
apt-get -qy -o DPkg::Lock::Timeout=300 install --no-install-recommends \
  mediawiki apache2 libapache2-mod-php php-cli php-mysql php-intl
echo 'RedirectMatch ^/$ /mediawiki/' >/etc/apache2/conf-available/wiki-home.conf
a2enconf -q wiki-home mediawiki
systemctl restart apache2
